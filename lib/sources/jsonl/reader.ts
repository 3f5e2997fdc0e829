// A file-based agent has no server, and appends one JSON line at a time to its transcript files.
// - Each line adds a little to one message, so a reader turns lines into patches, which are merged with what is stored.
// - Applying a patch twice changes nothing, so a file that has grown, moved or been rewritten is simply read again.
// - No patch removes anything, because an agent's cleanup is not a deletion by the user.

import type { SessionId } from "../../transcript/ids";
import type { JsonlSession } from "./session";

/** Where an agent keeps its files. It must be plain data, because the companion is built with a copy. */
export interface TranscriptLocation {
  /** Relative to the user's home folder. The environment `variable` overrides it. */
  folder: string;
  variable: string;
  /** The only files that are opened. Each is a path inside the folder, with a regular expression for each segment. */
  transcripts: string[][];
  /** Files that contain session titles. They are read after the transcripts. */
  titles: string[][];
  /** The names of credential files, which are refused without being opened even if the user picks one. */
  credentialFiles: string[];
  /**
   * One file for each running agent, with its `pid`, `sessionId`, `status` and `waitingFor`. The `pid` is not reported.
   */
  runs?: string[][];
  /** An app that runs the agent with a separate folder for each task. */
  desktopApp?: {
    name: string;
    /** Relative to the folder in which the system's programs keep their settings. */
    folder: string;
    /** The app's name in the Microsoft Store. */
    windowsPackage: string;
    /** The paths, inside `folder`, that are laid out like the agent's own folder. */
    homes: string[][];
  };
}

export type Line = Record<string, unknown>;

export interface MessageRef {
  sessionId: SessionId;
  id: string;
}

/** The operations with which a reader records a line. Undefined fields are ignored. */
export interface Patcher {
  describe(session: Partial<JsonlSession> & { id: SessionId }): void;
  /** Begins a message. `created` must equal the time that the interpreter reads from `info`. */
  open(message: MessageRef, created: number, info: object): void;
  /** Overwrites these fields of the message. */
  amend(message: MessageRef, info: object): void;
  /** Adds a part, or the fields that it lacks. The latest `time` of a message's parts becomes its `endedAt`. */
  add(message: MessageRef, partId: string, time: number, data: object): void;
  /** Counts a line that is not understood. `what` describes its kind. */
  skip(what: string): void;
  /** Like `skip`, for a line that is part of the conversation and so leaves a gap in it. */
  skipConversationLine(what: string): void;
}

export interface JsonlReader<State = unknown> {
  /** Whether this agent wrote the line. Only the lines that come early in a file need to be recognised. */
  owns(line: Line): boolean;
  /**
   * Returns the initial state. The state is stored so that reading can resume, so it must contain no conversation text.
   */
  begin(fileName: string): State;
  read(state: State, line: Line, patcher: Patcher): void;
  /** Lines that begin with one of these are bookkeeping, and large. They are neither transferred nor parsed. */
  ignoredPrefixes?: string[];
}

export const isLine = (value: unknown): value is Line =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined unless the value is a date string from 1970 or later. */
export function timeOf(timestamp: unknown): number | undefined {
  const time = typeof timestamp === "string" ? Date.parse(timestamp) : Number.NaN;
  return time >= 0 ? time : undefined;
}

/** Those of the fields that the record has. */
export function pickFields(record: unknown, keys: readonly string[]): Line {
  const picked: Line = {};
  if (isLine(record)) for (const key of keys) if (record[key] !== undefined) picked[key] = record[key];
  return picked;
}

/** Sets a key, and drops the oldest entry if the map is too large. This keeps a reader's state small. */
export function setBounded<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, maxSize = 2000): void {
  map.set(key, value);
  const [oldest] = map.size > maxSize ? map.keys() : [];
  if (oldest !== undefined) map.delete(oldest);
}

export const jsonLines = (lines: readonly object[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** The number of recalls that a reader keeps for the next prompt. Each start or resume of a session adds one. */
export const MAX_EARLY_RECALLS = 5;
