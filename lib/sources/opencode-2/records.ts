// Takes a message apart into `info` and parts, as it is stored, and puts it together again.
import * as v from "valibot";
import { field, listField, textField } from "../../connection/fields";
import { hash64 } from "../../transcript/digest";
import type { MessageHead, Raw, SourceMessage, SourcePart, SourceSession } from "../../transcript/raw";
import { messageFacts, sessionFacts } from "./facts";
import { FORMAT, MADE, type MessageInfo, type PartData, PartSchema, type SessionInfo } from "./shapes";

/** A revert's `files` hold whole patches, and are not something that was said. */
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

/** The time is only where the search for its place begins: the engine's own order comes first. */
const toHead = (info: MessageInfo): MessageHead => ({
  id: info.id,
  order: info.time.created,
  format: FORMAT,
  info,
  about: messageFacts(info),
});

/** The engine's parts have no ids. Its events count them within their message and type, and so do these. */
export const partId = (messageId: string, kind: string, ordinal: number): string => `${messageId}:${kind}.${ordinal}`;

/** Some providers' ids for a call are hundreds of characters long. */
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
    const recalled = listField(info, "metadata", "openviking", "context");
    return [
      info,
      [
        { type: MADE.prompt, text },
        ...attached.map((file) => ({ type: MADE.file, file })),
        ...recalled.map((context) => ({ type: MADE.recalled, text: context })),
      ],
    ];
  }
  if (message.type === "compaction") {
    const { summary, ...info } = message;
    const boundary = { type: MADE.compaction, reason: info.reason, keepID: field(info, "metadata", "keepID") };
    return [info, summary === undefined ? [boundary] : [boundary, { type: "text", text: summary }]];
  }
  const { content, ...info } = message;
  if (message.type === "assistant" && Array.isArray(content) && content.every(isPart)) return [info, content];
  const { id, time, ...body } = message;
  return [{ id, type: message.type, time }, [{ type: MADE.body, body }]];
}

export function toMessage(message: MessageInfo): SourceMessage {
  const [info, parts] = split(message);
  return { ...toHead(info), parts: withIds(info.id, parts) };
}

/** The upgrade from version 1 moves what a plugin added to a prompt into a message of its own, with a like id. */
const isSplitFrom = (message: MessageInfo, before: MessageInfo): boolean =>
  message.type === "synthetic" &&
  before.type === "user" &&
  message.time.created === before.time.created &&
  message.id.slice(0, 16) === before.id.slice(0, 16);

/** `messages` follow each other in the engine's order. */
export function toMessages(messages: MessageInfo[]): SourceMessage[] {
  return messages.map((message, i) => {
    const before = messages[i - 1];
    return { ...toMessage(message), splitFrom: before && isSplitFrom(message, before) ? before.id : undefined };
  });
}

/** The reverse of `toMessage`. */
export function joined(info: Raw, parts: Raw[]): object {
  const ofType = (type: string): Raw[] => parts.filter((part) => textField(part, "type") === type);
  const [body] = ofType(MADE.body);
  if (body) return Object.assign({}, field(body, "body"), info);
  const textOf = (type: string): unknown => field(ofType(type)[0], "text");
  const files = ofType(MADE.file).map((part) => field(part, "file"));
  switch (textField(info, "type")) {
    case "user":
      return { ...info, text: textOf(MADE.prompt) ?? "", ...(files.length > 0 && { files }) };
    case "assistant":
      return { ...info, content: parts };
    case "compaction":
      return { ...info, summary: textOf("text") };
    default:
      return info;
  }
}
