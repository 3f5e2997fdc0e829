// Masking OpenCode 1's records so that they keep their shape.

import * as v from "valibot";
import { textField } from "../../connection/fields";
import { PICTURE } from "../../transcript/blocks";
import type { Hide } from "../../transcript/interpreter";
import { maskExcept, withoutBytes } from "../mask-record";
import {
  AnyPartSchema,
  type MessageInfo,
  MessageInfoSchema,
  type PartData,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

const STRUCTURE = ["id", "sessionID", "messageID", "parentID", "callID", "projectID", "role", "type", "time"];

export const maskSessionInfo = (info: SessionInfo, hide: Hide): SessionInfo =>
  v.parse(SessionInfoSchema, maskExcept(info, hide, STRUCTURE));

export const maskMessageInfo = (info: MessageInfo, hide: Hide): MessageInfo =>
  v.parse(MessageInfoSchema, maskExcept(info, hide, STRUCTURE));

/** An attached picture is kept as it is. */
export function maskPart(data: PartData, hide: Hide): PartData {
  const isPicture = PICTURE.test(textField(data, "url") ?? "");
  const masked = isPicture
    ? maskExcept(data, hide, [...STRUCTURE, "url"])
    : maskExcept(withoutBytes(data, "url"), hide, STRUCTURE);
  return v.parse(AnyPartSchema, masked);
}
