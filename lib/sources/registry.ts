// The agents that Keptlog records. This is the only file outside a source's folder that imports it.

import type { SessionId } from "../transcript/ids";
import { blocksOf } from "../transcript/parts";
import type { Raw, SourceSession } from "../transcript/raw";
import type { FullMessage, StoredMessage } from "../transcript/records";
import type { Engine, EngineAccess } from "./engine";
import { openCode1 } from "./opencode-1/source";
import { openCode2 } from "./opencode-2/source";
import type { Source } from "./source";

/** The oldest first. */
export const SOURCES: Source[] = [openCode1, openCode2];

/** What was stored before formats had names came from OpenCode 1. */
export const UNNAMED_FORMAT = openCode1.format;

export function sourceOf(format = UNNAMED_FORMAT): Source {
  const source = SOURCES.find((candidate) => candidate.format === format);
  if (!source) throw new Error(`This version of Keptlog cannot read the format “${format}”. Update it.`);
  return source;
}

/** The format of the message that a mark was made of, as far as its part's id tells. */
export const formatOfMark = (mark: string): string | undefined =>
  SOURCES.find(({ partIds }) => partIds?.test(mark.slice(0, mark.lastIndexOf("#"))))?.format;

/** Whether a mark was made of a copy that is not in this format. */
export const isOfOtherCopy = (mark: string, format: string): boolean => (formatOfMark(mark) ?? format) !== format;

export const interpret = ({ message, info, parts }: StoredMessage): FullMessage => ({
  message,
  blocks: blocksOf(sourceOf(message.format).interpreter, info, parts),
});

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
