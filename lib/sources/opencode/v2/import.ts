// Reads what `opencode session export` writes.
import { field, listField, textField } from "../../../connection/fields";
import { placeInOrder } from "../../../transcript/order";
import { type FileContent, parseOrExplain } from "../../import/file-content";
import type { FileSession } from "../../source";
import { toMessages, toSession } from "./records";
import { MessageSchema, SessionInfoSchema } from "./shapes";

function isExport(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 && value.every(isExport);
  const [first] = listField(value, "messages");
  const isDescribed = field(value, "info") !== undefined && Array.isArray(field(value, "messages"));
  return isDescribed && (field(value, "info", "location") ?? textField(first, "type")) !== undefined;
}

function readSession(value: unknown): FileSession {
  const session = toSession(parseOrExplain(SessionInfoSchema, field(value, "info"), "The session"));
  const messages = listField(value, "messages").map((raw, i) => parseOrExplain(MessageSchema, raw, `Message ${i + 1}`));
  return { session, rebuilt: false, messages: placeInOrder(toMessages(messages)) };
}

export const readExport = (file: FileContent): FileSession[] =>
  file.takeJson(isExport).flat(Number.POSITIVE_INFINITY).map(readSession);
