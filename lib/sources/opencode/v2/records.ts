// Splits an OpenCode 2 message into the `info` and parts that are stored, and joins them again.
import * as v from "valibot";
import { field, listField, textField } from "../../../connection/fields";
import { hash64 } from "../../../transcript/hash";
import type { MessageHead, Raw, SourceMessage, SourcePart, SourceSession } from "../../../transcript/raw";
import { messageFacts, sessionFacts } from "./facts";
import { DERIVED_PART, FORMAT, type MessageInfo, type PartData, PartSchema, type SessionInfo } from "./shapes";

/** A revert's `files` contain whole patches, and are not part of the conversation. */
export function sessionInfoToKeep(info: SessionInfo): SessionInfo {
  if (!info.revert) return info;
  const { files: _, ...revert } = info.revert;
  return { ...info, revert };
}

export const toSession = (info: SessionInfo): SourceSession => ({
  id: info.id,
  format: FORMAT,
  info: sessionInfoToKeep(info),
  about: sessionFacts(info),
});

/** The time is only a starting value for `order`. The engine's own sequence takes precedence. */
const toHead = (info: MessageInfo): MessageHead => ({
  id: info.id,
  order: info.time.created,
  format: FORMAT,
  info,
  about: messageFacts(info),
});

/** The engine's parts have no ids. Its events number them within their message and type, so our ids do too. */
export const partId = (messageId: string, kind: string, ordinal: number): string => `${messageId}:${kind}.${ordinal}`;

/** Hashed, because some providers' call ids are hundreds of characters long. */
export const kindOfCall = (callId: string): string => `tool-${hash64(callId)}`;

function kindOf({ type, id }: PartData): string {
  if (type === "tool") return kindOfCall(String(id));
  return type.replace("message.", "").slice(0, 20);
}

function withIds(messageId: string, parts: PartData[]): SourcePart<PartData>[] {
  const seen = new Map<string, number>();
  return parts.map((data) => {
    const kind = kindOf(data);
    const ordinal = seen.get(kind) ?? 0;
    seen.set(kind, ordinal + 1);
    return { id: partId(messageId, kind, ordinal), data };
  });
}

const isPart = (item: unknown): item is PartData => v.is(PartSchema, item);

function split(message: MessageInfo): [MessageInfo, PartData[]] {
  if (message.type === "idle") return [message, []];
  if (message.type === "user") {
    const { text, files, ...rest } = message;
    const attached = listField(message, "files");
    const info = attached.length > 0 || files === undefined ? rest : { ...rest, files };
    const recalled = ["openviking", "keptlog"].flatMap((plugin) => listField(info, "metadata", plugin, "context"));
    return [
      info,
      [
        { type: DERIVED_PART.prompt, text },
        ...attached.map((file) => ({ type: DERIVED_PART.file, file })),
        ...recalled.map((context) => ({ type: DERIVED_PART.recalled, text: context })),
      ],
    ];
  }
  if (message.type === "compaction") {
    const { summary, ...info } = message;
    const boundary = { type: DERIVED_PART.compaction, reason: info.reason, keepID: field(info, "metadata", "keepID") };
    return [info, summary === undefined ? [boundary] : [boundary, { type: "text", text: summary }]];
  }
  const { content, ...info } = message;
  if (message.type === "assistant" && Array.isArray(content) && content.every(isPart)) return [info, content];
  const { id, time, ...body } = message;
  return [{ id, type: message.type, time }, [{ type: DERIVED_PART.body, body }]];
}

export function toMessage(message: MessageInfo): SourceMessage {
  const [info, parts] = split(message);
  return { ...toHead(info), parts: withIds(info.id, parts) };
}

/** The upgrade from version 1 moves a plugin's addition to a prompt into a separate message with a similar id. */
const isSplitFrom = (message: MessageInfo, before: MessageInfo): boolean =>
  message.type === "synthetic" &&
  before.type === "user" &&
  message.time.created === before.time.created &&
  message.id.slice(0, 16) === before.id.slice(0, 16);

/** `messages` must be consecutive, in the engine's order. */
export function toMessages(messages: MessageInfo[]): SourceMessage[] {
  return messages.map((message, i) => {
    const before = messages[i - 1];
    return { ...toMessage(message), splitFrom: before && isSplitFrom(message, before) ? before.id : undefined };
  });
}

/** The reverse of `toMessage`. */
export function joinMessage(info: Raw, parts: Raw[]): object {
  const ofType = (type: string): Raw[] => parts.filter((part) => textField(part, "type") === type);
  const [body] = ofType(DERIVED_PART.body);
  if (body) return Object.assign({}, field(body, "body"), info);
  const textOf = (type: string): unknown => field(ofType(type)[0], "text");
  const files = ofType(DERIVED_PART.file).map((part) => field(part, "file"));
  switch (textField(info, "type")) {
    case "user":
      return { ...info, text: textOf(DERIVED_PART.prompt) ?? "", ...(files.length > 0 && { files }) };
    case "assistant":
      return { ...info, content: parts };
    case "compaction":
      return { ...info, summary: textOf("text") };
    default:
      return info;
  }
}
