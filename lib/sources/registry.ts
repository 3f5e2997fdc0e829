// The agents that Keptlog records. Only this file and `agents.ts` import a source from outside its folder.

import type { Block } from "../transcript/blocks";
import type { SessionId } from "../transcript/ids";
import { blocksOf, isStreaming } from "../transcript/parts";
import type { Raw, SourceSession } from "../transcript/raw";
import type { FullMessage, Session, StoredMessage } from "../transcript/records";
import { UNNAMED_SOURCE, withFormat } from "./agents";
import { claudeCode } from "./claude-code/source";
import { codex } from "./codex/source";
import type { Engine, EngineAccess } from "./engine";
import { openCode1 } from "./opencode-1/source";
import { openCode2 } from "./opencode-2/source";
import type { Source } from "./source";

/** The oldest first. */
export const SOURCES: Source[] = [openCode1, openCode2, claudeCode, codex];

export const UNNAMED_FORMAT = UNNAMED_SOURCE.format;

export const sourceOf = (format?: string): Source => withFormat(SOURCES, format);

/** The format of the message that a mark was made of, as far as its part's id tells. */
export const formatOfMark = (partKey: string): string | undefined =>
  SOURCES.find(({ partIds }) => partIds?.test(partKey.slice(0, partKey.lastIndexOf("#"))))?.format;

/** Whether a mark was made of a copy that is not in this format. */
export const isOfOtherCopy = (partKey: string, format: string): boolean => (formatOfMark(partKey) ?? format) !== format;

export function interpret({ message, info, parts }: StoredMessage, session?: Session): FullMessage {
  const { interpreter } = sourceOf(message.format);
  const details = info ? interpreter.details(info, parts, session?.info) : undefined;
  const streamedIds = parts.flatMap(({ id, data }) => (isStreaming(interpreter, data) ? id : []));
  return { message, blocks: blocksOf(interpreter, info, parts), details, streamedIds };
}

/** What the model is given of a message that is in its context. It may be nothing. */
export function blocksForModel({ message: { about, format }, blocks, streamedIds }: FullMessage): Block[] {
  const isHeld = ({ id, removed }: Block): boolean => !removed && !streamedIds?.includes(id);
  const current = blocks.filter((block) => isHeld(block) && !block.ignored && !("text" in block && !block.text));
  return about ? sourceOf(format).interpreter.forModel(about, current) : [];
}

/** The agent that a session or a message came from, with its major version if formats differ by that. */
export const agentOf = (format: string | undefined): string => sourceOf(format).server?.name ?? sourceOf(format).agent;

/** One client for each source whose agent might answer at the address. */
export const connectEngines = (access: EngineAccess): Promise<Engine[]> =>
  Promise.all(SOURCES.flatMap(({ server }) => server?.connect(access) ?? []));

/** A stored description of a session, as its source would hand it over. */
export const sessionFrom = (id: SessionId, format: string, info: Raw): SourceSession => ({
  id,
  format,
  info,
  about: sourceOf(format).interpreter.session(info),
});
