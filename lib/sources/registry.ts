// The agents that Keptlog records. Only this file and `agents.ts` import a source from outside its folder.

import type { Block } from "../transcript/blocks";
import type { SessionId } from "../transcript/ids";
import type { FullMessage, StoredMessage } from "../transcript/message";
import { blocksOf, isStreaming } from "../transcript/parts";
import type { Raw, SourceSession } from "../transcript/raw";
import type { Session } from "../transcript/session";
import { FALLBACK_SOURCE, findByFormat } from "./agents";
import { claudeCode } from "./claude-code/source";
import { codex } from "./codex/source";
import type { Engine, EngineAccess } from "./http/engine";
import { openCode1 } from "./opencode/v1/source";
import { openCode2 } from "./opencode/v2/source";
import type { Source } from "./source";

/** Oldest format first. */
export const SOURCES: Source[] = [openCode1, openCode2, claudeCode, codex];

export const FALLBACK_FORMAT = FALLBACK_SOURCE.format;

export const sourceOf = (format?: string): Source => findByFormat(SOURCES, format);

/** The format of the message that a part key came from, if its part id shows that. */
export const formatOfPartKey = (partKey: string): string | undefined =>
  SOURCES.find(({ partIds }) => partIds?.test(partKey.slice(0, partKey.lastIndexOf("#"))))?.format;

/** Whether a part key came from the same message in another format. */
export const isOfOtherFormat = (partKey: string, format: string): boolean =>
  (formatOfPartKey(partKey) ?? format) !== format;

export function interpret({ message, info, parts }: StoredMessage, session?: Session): FullMessage {
  const { interpreter } = sourceOf(message.format);
  const details = info ? interpreter.details(info, parts, session?.info) : undefined;
  const streamedIds = parts.flatMap(({ id, data }) => (isStreaming(interpreter, data) ? id : []));
  return { message, blocks: blocksOf(interpreter, info, parts), details, streamedIds };
}

/** The blocks that the model receives of a message in its context. There may be none. */
export function blocksForModel({ message: { about, format }, blocks, streamedIds }: FullMessage): Block[] {
  const isInEngine = ({ id, removed }: Block): boolean => !removed && !streamedIds?.includes(id);
  const current = blocks.filter((block) => isInEngine(block) && !block.ignored && !("text" in block && !block.text));
  return about ? sourceOf(format).interpreter.forModel(about, current) : [];
}

/** The name of a format's agent, with its major version if that decides the format. */
export const agentOf = (format: string | undefined): string => sourceOf(format).server?.name ?? sourceOf(format).agent;

/** One client for each source whose agent might answer at the address. */
export const connectEngines = (access: EngineAccess): Promise<Engine[]> =>
  Promise.all(SOURCES.flatMap(({ server }) => server?.connect(access) ?? []));

/** Turns a stored raw session record back into what its source would provide. */
export const sessionFrom = (id: SessionId, format: string, info: Raw): SourceSession => ({
  id,
  format,
  info,
  about: sourceOf(format).interpreter.session(info),
});
