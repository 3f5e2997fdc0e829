// Converts OpenCode 1's records, from the stream, a read or a file, to the form that is stored.

import { field } from "../../../connection/fields";
import type { MessageHead, SourceMessage, SourcePart, SourceSession } from "../../../transcript/raw";
import { messageFacts, sessionFacts } from "./facts";
import { type EngineMessage, FORMAT, type MessageInfo, type PartData, type SessionInfo } from "./shapes";

/** `summary.diffs` contains whole files, can reach many megabytes, and is not part of the conversation. */
export function withoutDiffs<T extends SessionInfo | MessageInfo>(info: T): T {
  const { summary } = info;
  const diffs = field(summary, "diffs");
  if (typeof summary !== "object" || !Array.isArray(diffs) || diffs.length === 0) return info;
  return { ...info, summary: { ...summary, diffs: [] } };
}

/** Only session lists include `project`, so keeping it would make every list look like a change. */
export const sessionInfoToKeep = ({ project: _, ...info }: SessionInfo): SessionInfo => withoutDiffs(info);

export const toSession = (info: SessionInfo): SourceSession => ({
  id: info.id,
  format: FORMAT,
  info: sessionInfoToKeep(info),
  about: sessionFacts(info),
});

/** The engine's ids wrap around, so it orders messages by time, and so do we. */
export const toHead = (info: MessageInfo): MessageHead => ({
  id: info.id,
  order: info.time.created,
  format: FORMAT,
  info: withoutDiffs(info),
  about: messageFacts(info),
});

export const toPart = (data: PartData): SourcePart => ({ id: data.id, data });

export const toMessage = ({ info, parts }: EngineMessage): SourceMessage => ({
  ...toHead(info),
  parts: parts.map(toPart),
});
