// An agent with no server keeps a journal: files to which it appends one line of JSON at a time.
// - A line says a little about one message, so a reader turns it into patches, which are laid over what is stored.
// - Laying a patch twice changes nothing. So a file that has grown, moved or been rewritten is simply read again.
// - No patch removes anything: what the agent cleans up is not the user's wish.

import type { SessionId } from "../transcript/ids";
import type { JournalSession } from "./journal-session";

/** Where an agent's files lie. It is plain data, since the companion is built with a copy. */
export interface JournalPlace {
  /** In the user's home folder, unless the environment `variable` names another. */
  folder: string;
  variable: string;
  /** The only files that are opened. Each is a path in the folder, with a regular expression for each of its names. */
  transcripts: string[][];
  /** These name sessions, and are read after the transcripts. */
  titles: string[][];
  /** Names of files that are refused unopened, even when the user picks one. */
  logins: string[];
  /** One for each running agent, with its `pid`, `sessionId`, `status` and `waitingFor`. Only the last three are told. */
  runs?: string[][];
}

export type Line = Record<string, unknown>;

export interface MessageRef {
  sessionId: SessionId;
  id: string;
}

/** What a reader can say of a line. A field that is undefined says nothing. */
export interface Patcher {
  describe(session: Partial<JournalSession> & { id: SessionId }): void;
  /** Begins a message. `created` must be the time that its interpreter finds in `info`. */
  open(message: MessageRef, created: number, info: object): void;
  /** These fields take the place of the message's own. */
  amend(message: MessageRef, info: object): void;
  /** Adds a part, or fields that it lacks. The latest `time` of a message's parts becomes its `endedAt`. */
  add(message: MessageRef, partId: string, time: number, data: object): void;
  /** Counts a line that is not understood, under a name for its kind. */
  skip(what: string): void;
  /** The same, for a line that is known to be of the conversation, which therefore has a hole. */
  lose(what: string): void;
}

export interface Journal<State = unknown> {
  /** Whether the agent wrote this line. It need know only those that come early in a file. */
  owns(line: Line): boolean;
  /** What must be remembered from line to line. It is stored to resume from, so it holds nothing that was said. */
  begin(fileName: string): State;
  read(state: State, line: Line, patcher: Patcher): void;
}

export const isLine = (value: unknown): value is Line =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Undefined unless it is a date from 1970 on. */
export function timeOf(timestamp: unknown): number | undefined {
  const time = typeof timestamp === "string" ? Date.parse(timestamp) : Number.NaN;
  return time >= 0 ? time : undefined;
}

/** Those of the fields that the record has. */
export function pick(record: unknown, keys: readonly string[]): Line {
  const picked: Line = {};
  if (isLine(record)) for (const key of keys) if (record[key] !== undefined) picked[key] = record[key];
  return picked;
}

/** Keeps a reader's state small, by dropping the oldest entry. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, most = 2000): void {
  map.set(key, value);
  const [oldest] = map.size > most ? map.keys() : [];
  if (oldest !== undefined) map.delete(oldest);
}

export const jsonLines = (lines: readonly object[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** How many recalls a reader keeps for the prompt that is to follow. Each start and resume of a session makes one. */
export const MOST_EARLY_RECALLS = 5;
