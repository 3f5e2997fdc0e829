// Masks OpenCode 1's records without changing their structure.

import * as v from "valibot";
import { textField } from "../../../connection/fields";
import { SAFE_IMAGE_URL } from "../../../transcript/blocks";
import type { MaskJson } from "../../../transcript/interpreter";
import { maskExcept, withoutBytes } from "../../mask-record";
import {
  AnyPartSchema,
  type MessageInfo,
  MessageInfoSchema,
  type PartData,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

const STRUCTURE = ["id", "sessionID", "messageID", "parentID", "callID", "projectID", "role", "type", "time"];

export const maskSessionInfo = (info: SessionInfo, hide: MaskJson): SessionInfo =>
  v.parse(SessionInfoSchema, maskExcept(info, hide, STRUCTURE));

export const maskMessageInfo = (info: MessageInfo, hide: MaskJson): MessageInfo =>
  v.parse(MessageInfoSchema, maskExcept(info, hide, STRUCTURE));

/** An attached picture is kept as it is. */
export function maskPart(data: PartData, hide: MaskJson): PartData {
  const isPicture = SAFE_IMAGE_URL.test(textField(data, "url") ?? "");
  const masked = isPicture
    ? maskExcept(data, hide, [...STRUCTURE, "url"])
    : maskExcept(withoutBytes(data, "url"), hide, STRUCTURE);
  return v.parse(AnyPartSchema, masked);
}
