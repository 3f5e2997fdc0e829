// Masking stored rows for an export, keeping their shape.
import * as v from "valibot";
import { AnyPartSchema, MessageInfoSchema, SessionInfoSchema, textField } from "./engine-data";
import type { Masker } from "./mask";
import type { Mark, Message, Part, Session } from "./records";

/** The user's own patterns can match an id, and nothing can be imported without its ids. */
const STRUCTURE = ["id", "sessionID", "messageID", "parentID", "callID", "projectID", "role", "type", "time"];

function masked(masker: Masker, data: object, alsoKept: string[] = []): unknown {
  const isKept = ([key]: [string, unknown]): boolean => STRUCTURE.includes(key) || alsoKept.includes(key);
  const entries = Object.entries(data);
  return Object.assign(
    {},
    masker.value(Object.fromEntries(entries.filter((entry) => !isKept(entry)))),
    Object.fromEntries(entries.filter(isKept)),
  );
}

export const maskSession = (masker: Masker, session: Session): Session => ({
  ...session,
  directory: masker.text(session.directory),
  info: session.info && v.parse(SessionInfoSchema, masked(masker, session.info)),
});

export const maskMessage = (masker: Masker, message: Message): Message => ({
  ...message,
  info: message.info && v.parse(MessageInfoSchema, masked(masker, message.info)),
});

/** A picture is kept as it is. Any other attachment could hide a secret in its base64, so its bytes are left out. */
export function maskPart(masker: Masker, part: Part): Part {
  const url = textField(part.data, "url") ?? "";
  const picture = url.startsWith("data:image/");
  const data = url.startsWith("data:") && !picture ? { ...part.data, url: "data:," } : part.data;
  return { ...part, data: v.parse(AnyPartSchema, masked(masker, data, picture ? ["url"] : [])) };
}

export const maskMark = (masker: Masker, mark: Mark): Mark => ({
  ...mark,
  text: masker.text(mark.text),
  answer: mark.answer && masker.text(mark.answer),
});
