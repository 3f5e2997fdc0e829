// Masking OpenCode 1's records so that they keep their shape.
import * as v from "valibot";
import { textField } from "../../connection/fields";
import { PICTURE } from "../../transcript/blocks";
import type { Hide } from "../../transcript/interpreter";
import {
  AnyPartSchema,
  type MessageInfo,
  MessageInfoSchema,
  type PartData,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

/** The user's own patterns can match an id, and nothing can be imported without its ids. */
const STRUCTURE = ["id", "sessionID", "messageID", "parentID", "callID", "projectID", "role", "type", "time"];

function masked(data: object, hide: Hide, alsoKept: string[] = []): unknown {
  const isKept = ([key]: [string, unknown]): boolean => STRUCTURE.includes(key) || alsoKept.includes(key);
  const entries = Object.entries(data);
  return Object.assign(
    {},
    hide(Object.fromEntries(entries.filter((entry) => !isKept(entry)))),
    Object.fromEntries(entries.filter(isKept)),
  );
}

/** An attachment could hide a secret in its base64, so its bytes are left out, at any depth. */
function withoutBytes(data: object): object {
  return JSON.parse(
    JSON.stringify(data, (key, item: unknown) =>
      key === "url" && typeof item === "string" && item.startsWith("data:") ? "data:," : item,
    ),
  );
}

export const maskSessionInfo = (info: SessionInfo, hide: Hide): SessionInfo =>
  v.parse(SessionInfoSchema, masked(info, hide));

export const maskMessageInfo = (info: MessageInfo, hide: Hide): MessageInfo =>
  v.parse(MessageInfoSchema, masked(info, hide));

/** An attached picture is kept as it is. */
export function maskPart(data: PartData, hide: Hide): PartData {
  const isPicture = PICTURE.test(textField(data, "url") ?? "");
  return v.parse(AnyPartSchema, isPicture ? masked(data, hide, ["url"]) : masked(withoutBytes(data), hide));
}
