// Masks OpenCode 2's records, in a way that still lets the engine import them.
import * as v from "valibot";
import { field, textField } from "../../../connection/fields";
import { SAFE_IMAGE_URL } from "../../../transcript/blocks";
import type { MaskJson } from "../../../transcript/interpreter";
import { maskExcept, withoutBytes } from "../../mask-record";
import {
  DERIVED_PART,
  type MessageInfo,
  MessageSchema,
  type PartData,
  PartSchema,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

const STRUCTURE = ["id", "parentID", "projectID", "keepID", "shellID", "type", "time", "status", "reason", "outcome"];

export const maskSessionInfo = (info: SessionInfo, hide: MaskJson): SessionInfo =>
  v.parse(SessionInfoSchema, maskExcept(info, hide, [...STRUCTURE, "fork", "revert"]));

export const maskMessageInfo = (info: MessageInfo, hide: MaskJson): MessageInfo =>
  v.parse(MessageSchema, maskExcept(info, hide, [...STRUCTURE, "finish"]));

/** An attached picture is kept as it is. Any other file loses its bytes. */
function maskFile(file: unknown, hide: MaskJson): object {
  const isPicture = SAFE_IMAGE_URL.test(`data:${textField(file, "mime")};base64,`);
  return maskExcept(Object.assign({}, file, isPicture ? {} : { data: "" }), hide, ["data"]);
}

export function maskPart(data: PartData, hide: MaskJson): PartData {
  const safe = withoutBytes(data, "uri");
  if (data.type === DERIVED_PART.file) return { type: data.type, file: maskFile(field(safe, "file"), hide) };
  if (data.type === DERIVED_PART.body)
    return { type: data.type, body: maskExcept(Object.assign({}, field(safe, "body")), hide, STRUCTURE) };
  return v.parse(PartSchema, maskExcept(safe, hide, STRUCTURE));
}
