// Parses a transcript file into patches, from chunks of text of any length.

import { number } from "../../format/units";
import type { Position } from "../../transcript/ids";
import { FRAME_LIMIT } from "../http/engine";
import type { FileContent } from "../import/file-content";
import { parseJson } from "../parse-json";
import { FileRefused } from "../refusal";
import type { FileSession, Source } from "../source";
import { createLineSplitter } from "./lines";
import { applyMessagePatch, createPatcher, emptyPatches, type Patches } from "./patches";
import { isLine, type JsonlReader, type Line } from "./reader";

/** Everything that is needed to resume reading after a complete line. */
export interface ReaderState {
  state: unknown;
  last?: Position;
}

/** A session is stored only with its first message. Until then, the lines that describe it must be read again. */
export const isResumable = ({ last }: ReaderState): boolean => last !== undefined;

/** About this much of a file is written in one transaction. */
export const WRITE_BATCH_SIZE = 4_000_000;

const DAMAGED = "not JSON";
export const CUT_OFF = "cut off at the end of the file";
const TOO_LONG = `longer than ${FRAME_LIMIT / 2 ** 20} MB`;

/** A file may have this many lines that are empty, or too short or damaged to be a record, and more for each record. */
const JUNK_LINES = { allowed: 100_000, perRecord: 10, shorterThan: 16 };

export function parseLine(text: string): Line | undefined {
  // A crash can leave NUL bytes before a line, and concatenated files each start with a byte-order mark.
  const start = text.search(/[^\s\0]/);
  try {
    const value = parseJson(start > 0 ? text.slice(start) : text);
    return isLine(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export interface JsonlParser {
  feed(text: string): void;
  /**
   * Call at the current end of the file. An unterminated last line is read if it is valid JSON. Returns whether an
   * incomplete line remains.
   */
  end(): boolean;
  /** Set once the file has too many lines that are not records. Save what was read, and then throw this. */
  refusal(): Error | undefined;
  /** Returns the patches since the last call. */
  take(): Patches;
}

/** Updates `readerState` in place as it reads. */
export function createJsonlParser(
  format: string,
  reader: JsonlReader,
  readerState: ReaderState,
  limit = FRAME_LIMIT,
): JsonlParser {
  let patches = emptyPatches(format);
  let patcher = createPatcher(patches, readerState);
  const splitter = createLineSplitter(limit);
  let junkAllowed = JUNK_LINES.allowed;

  function feed(chunk: string): void {
    for (const text of splitter.push(chunk)) {
      if (reader.ignoredPrefixes?.some((prefix) => text?.startsWith(prefix))) continue;
      const line = text && parseLine(text);
      junkAllowed += line && text.length >= JUNK_LINES.shorterThan ? JUNK_LINES.perRecord : -1;
      if (line) reader.read(readerState.state, line, patcher);
      else if (text === null || text.trim()) patcher.skipConversationLine(text === null ? TOO_LONG : DAMAGED);
    }
  }

  return {
    feed,
    refusal: () =>
      junkAllowed < 0
        ? new FileRefused(
            `The file has over ${number(JUNK_LINES.allowed)} lines that are empty or damaged, so the rest of it was not read.`,
          )
        : undefined,
    end() {
      const last = splitter.unfinished();
      if (last === null || (last.trim() && !parseLine(last))) return true;
      feed("\n");
      return false;
    },
    take() {
      const taken = patches;
      patches = { ...emptyPatches(format), ...(!isResumable(readerState) && { sessions: taken.sessions }) };
      patcher = createPatcher(patches, readerState);
      return taken;
    },
  };
}

/** Reads a transcript that has been reformatted, so that its records are no longer one to a line. */
export function readRecords(
  source: Pick<Source, "format" | "interpreter">,
  reader: JsonlReader,
  file: FileContent,
): FileSession[] {
  const { format, interpreter } = source;
  const patches = emptyPatches(format);
  const patcher = createPatcher(patches, {});
  const state = reader.begin("");
  let isOwn = false;
  const values = file.takeJson((value) => (isOwn ||= [value].flat().some((one) => isLine(one) && reader.owns(one))));
  for (const line of values.flat().filter(isLine)) reader.read(state, line, patcher);
  return [...patches.sessions.values()].flatMap(({ info, messages: messagePatches }) => {
    const messages = [...messagePatches.values()].flatMap((patch) => applyMessagePatch(source, patch) ?? []);
    const session = { id: info.id, format, info, about: interpreter.session(info) };
    return messages.length > 0 ? { session, rebuilt: false, messages } : [];
  });
}
