// From the text of a journal, in pieces of any length, to patches.

import type { Position } from "../transcript/ids";
import { FRAME_LIMIT } from "./engine";
import type { FileContent } from "./file-content";
import { isLine, type Journal, type Line } from "./journal";
import { createPatcher, noPatches, type Patches, patched } from "./journal-patches";
import type { FileSession, Source } from "./source";

/** All that is needed to go on after a whole line. */
export interface Bookmark {
  state: unknown;
  last?: Position;
}

/** A session is stored with its first message. Until then, what the file has said of it must be told again. */
export const isResumable = ({ last }: Bookmark): boolean => last !== undefined;

/** About this much of a file is written in one transaction. */
export const BATCH = 4_000_000;

const DAMAGED = "not JSON";
export const CUT_OFF = "cut off at the end of the file";
const TOO_LONG = `longer than ${FRAME_LIMIT / 2 ** 20} MB`;

export function parseLine(text: string): Line | undefined {
  // A crash can leave zeros where a line was to be, and joined files have a byte-order mark each.
  const start = text.search(/[^\s\0]/);
  try {
    const value: unknown = JSON.parse(start > 0 ? text.slice(start) : text);
    return isLine(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const LINE_END = /\r\n?|\n/;

export interface Reading {
  feed(text: string): void;
  /** The file ends here, for now. A last line with no line end is read if it is whole. Returns whether any is left. */
  end(): boolean;
  /** What has been read since the last call. */
  take(): Patches;
}

/** Moves the `bookmark` on as it reads. */
export function startReading(format: string, journal: Journal, bookmark: Bookmark, limit = FRAME_LIMIT): Reading {
  let patches = noPatches(format);
  let patcher = createPatcher(patches, bookmark);
  /** The line so far. Null once it is past the limit. */
  let begun: string | null = "";

  function append(text: string): void {
    begun = begun === null || begun.length + text.length > limit ? null : begun + text;
  }
  function endLine(): void {
    const line = begun && parseLine(begun);
    if (line) journal.read(bookmark.state, line, patcher);
    else if (begun === null || begun.trim()) patcher.lose(begun === null ? TOO_LONG : DAMAGED);
    begun = "";
  }
  return {
    feed(text) {
      for (const [i, piece] of text.split(text.includes("\r") ? LINE_END : "\n").entries()) {
        if (i > 0) endLine();
        append(piece);
      }
    },
    end() {
      if (begun === null || (begun.trim() && !parseLine(begun))) return true;
      endLine();
      return false;
    },
    take() {
      const taken = patches;
      patches = { ...noPatches(format), ...(!isResumable(bookmark) && { sessions: taken.sessions }) };
      patcher = createPatcher(patches, bookmark);
      return taken;
    },
  };
}

/** For a journal that has been reformatted, so that its records are no longer one to a line. */
export function readRecords(
  source: Pick<Source, "format" | "interpreter">,
  journal: Journal,
  file: FileContent,
): FileSession[] {
  const { format, interpreter } = source;
  const patches = noPatches(format);
  const patcher = createPatcher(patches, {});
  const state = journal.begin("");
  let isOwn = false;
  const values = file.takeJson((value) => (isOwn ||= [value].flat().some((one) => isLine(one) && journal.owns(one))));
  for (const line of values.flat().filter(isLine)) journal.read(state, line, patcher);
  return [...patches.sessions.values()].flatMap(({ info, messages: told }) => {
    const messages = [...told.values()].flatMap((patch) => patched(source, patch) ?? []);
    const session = { id: info.id, format, info, about: interpreter.session(info) };
    return messages.length > 0 ? { session, rebuilt: false, messages } : [];
  });
}
