// Masking stored rows for an export, keeping their shape.

import * as v from "valibot";
import { textField } from "../connection/fields";
import { AnyPartSchema, MessageInfoSchema, SessionInfoSchema } from "../sources/opencode-1/shapes";
import { PICTURE } from "../transcript/parts";
import type { Mark, Message, Part, Session } from "../transcript/records";
import type { Masker } from "./mask";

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

/** An attachment could hide a secret in its base64, so its bytes are left out, at any depth. */
function withoutBytes(data: object): object {
  return JSON.parse(
    JSON.stringify(data, (key, item: unknown) =>
      key === "url" && typeof item === "string" && item.startsWith("data:") ? "data:," : item,
    ),
  );
}

/** An attached picture is kept as it is. */
export function maskPart(masker: Masker, part: Part): Part {
  const picture = PICTURE.test(textField(part.data, "url") ?? "");
  return {
    ...part,
    data: v.parse(
      AnyPartSchema,
      picture ? masked(masker, part.data, ["url"]) : masked(masker, withoutBytes(part.data)),
    ),
  };
}

export const maskMark = (masker: Masker, mark: Mark): Mark => ({
  ...mark,
  text: masker.text(mark.text),
  answer: mark.answer && masker.text(mark.answer),
});
