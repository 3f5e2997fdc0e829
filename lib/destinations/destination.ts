// All that delivery needs from a memory server. An adapter throws `RequestFailure` for whatever the server or
// the network does wrong, and must pass `test/contract/destination-suite.ts`.

import type { MemoryId, SessionId } from "../transcript/ids";
import type { Memories, MemoryPlace, Recalled } from "./memories";
import type { Content, Outgoing } from "./outgoing";

/** A message as the server holds it. */
export interface HeldRow {
  /** The server's own id for it. */
  rowId: string;
  /** Absent if something other than Keptlog wrote it. */
  messageId?: string;
  role: string;
  marks: string[];
  excerpt: string;
}

export interface FullRow extends HeldRow {
  /** One for each mark. A tool's output is empty if the server keeps it elsewhere. */
  contents: Content[];
}

export interface Holdings {
  /** Appended, and not yet committed. Torn if damage keeps the session from taking or committing rows. */
  live: HeldRow[] | "torn";
  /** The archives after the one asked for, oldest first. */
  archives: { number: number; rows: HeldRow[] }[];
  /** The highest archive number that exists. */
  highest: number;
  /** Differs once the session has been deleted and made again. */
  born?: string;
  /** Whoever made the session has told the server to commit it unasked. */
  commitsItself?: boolean;
}

export interface MemorySession {
  id: MemoryId;
  uri: string;
}

export interface MemoryChange {
  change: "added" | "updated" | "deleted";
  uri: string;
  /** What it says afterwards, or said last if it was deleted. */
  text: string;
  /** What an update replaced. */
  before?: string;
}

/** One that extraction found, and that the server did not write. It is not tried again. */
export interface SkippedMemory {
  /** Such as "events". */
  kind: string;
  reason: string;
}

export type Extraction =
  | { state: "running" }
  /** `off`: the server is set to extract nothing. `at` is by its clock, and earlier releases did not keep it. */
  | { state: "done"; memories: MemoryChange[]; off?: boolean; at?: number; skipped?: SkippedMemory[] }
  | { state: "failed"; reason: string };

export interface MemoryHit {
  uri: string;
  text: string;
  score: number;
}

export interface MemoryAccess {
  url: string;
  /** For a server in trusted mode. Empty otherwise. */
  account: string;
  user: string;
  key: string;
  timeoutMs: number;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
}

/** One text that all of a user's installs can read and change. */
export interface SharedNote {
  read(): Promise<string | undefined>;
  /** Writes only if the note still reads `before`, and resolves with whether it did. Of callers that race, at most one wins. */
  swap(before: string | undefined, after: string): Promise<boolean>;
}

export interface VaultField {
  /** The memory session that it was first met in. */
  owner: string;
  field: string;
}

export interface VaultValue extends VaultField {
  value: string;
}

/** Where the server keeps what it takes for secrets. Archives hold placeholders, which point into it. */
export interface Vault {
  /** All of them, however many. */
  owners(): Promise<string[]>;
  /** Every value that an owner has had, and that the server still gives out. */
  historyOf(owner: string): Promise<string[]>;
  /** Those that the server replaces in later messages. */
  valuesOf(owner: string): Promise<VaultValue[]>;
  /** The names of the sessions that point at it. */
  sessionsUsing(field: VaultField): Promise<string[]>;
  /** The vault's history keeps its value until its owner has no field left. */
  remove(field: VaultField): Promise<void>;
  /** Removes all that an owner has, with its history. */
  clear(owner: string): Promise<void>;
}

/** One of the files in which the server keeps a session. It has no text if it is too damaged to be read. */
export interface SessionFile {
  path: string;
  text?: string;
  /** Of the rows that it holds. */
  rowIds: string[];
}

/** What the server takes at most. */
export interface Limits {
  /** In characters: of one text, and of all in a message. */
  text: number;
  message: number;
  /** Of a tool's input: its levels, and its values. */
  depth: number;
  nodes: number;
}

export interface ListedSession {
  name: string;
  /** Differs after rows have been added. */
  stamp: string;
}

export interface Destination {
  leaseFile: SharedNote;
  vault: Vault;
  memories: Memories;
  /** Shows that the server is up and takes our key, and says who it takes us for. */
  identify(): Promise<{ version: string; user: string }>;
  /** Creates the session unless it exists. */
  open(name: string): Promise<MemorySession>;
  /** Where the session is, or would be. */
  locate(name: string): Promise<MemorySession>;
  find(name: string): Promise<MemorySession | undefined>;
  /** Those that hold any row. The request says nothing of any session. */
  listSessions(): Promise<ListedSession[]>;
  /** Sees every row that was stored before the call began. Undefined if there is no such session. */
  read(session: MemorySession, afterArchive: number): Promise<Holdings | undefined>;
  /** Stores all or none, and never removes duplicates. Resolves with the number of live rows, these included. */
  append(session: MemorySession, messages: Outgoing[], peer: string | undefined): Promise<number>;
  stopAutoCommit(session: MemorySession): Promise<void>;
  /**
   * Moves every live row into a new archive and starts extraction. Safe to repeat.
   * Resolves with the archive's number, if it made one.
   */
  commit(session: MemorySession): Promise<number | undefined>;
  /** The rows of an archive that `commit` has just named. Undefined if they cannot be read. */
  archive(session: MemorySession, number: number): Promise<HeldRow[] | undefined>;
  /** An archive's rows, or the live ones, with all that they say. None if they cannot be read. */
  contents(session: MemorySession, archive: number | "live"): Promise<FullRow[]>;
  /** All that the server holds of a session, with what its vault has taken put back. */
  files(session: MemorySession): AsyncGenerator<SessionFile>;
  /** What one of those files holds of the conversation itself, without the server's ids, times and summaries. */
  conversationIn(path: string, text: string): string[];
  extraction(session: MemorySession, archive: number): Promise<Extraction>;
  search(query: string): Promise<MemoryHit[]>;
  /** An extraction that is still running makes the session again when it ends. */
  remove(session: MemorySession): Promise<void>;
}

/** One kind of memory server: how it names things, and how to reach one. */
export interface MemoryServer {
  /** `agent` is a source's short name. Each generation after the first goes on from one that was spoiled. */
  sessionName(agent: string, session: { id: SessionId; parentId?: SessionId }, generation: number): string;
  /** What the server's own importer calls a session. `agent` is a source's `importerName`. */
  importedName(agent: string, id: SessionId): string;
  /** The ids in any such name, whoever gave it: that of the session, and then that of its parent if it has one. */
  idsInName(name: string): SessionId[];
  /** The start of a session's name, less what stands before the session's id. Other text comes back as it is. */
  idInName(name: string, agents: string[]): string;
  /** The name under which a repository's memories are filed, from its folder. */
  peerOfRoot(root: string): string;
  /** The same from the repository's remote address, or from the name itself. Empty if it has no usable character. */
  peerOfTyped(typed: string): string;
  limits: Limits;
  /** Matches the names of the tools with which the server's plugin lets a model write to memory. */
  writingTools: RegExp;
  /** Where the server's own UI shows a session. */
  sessionPage(url: string, id: MemoryId): string;
  /** A memory's address, less what all of a user's have in common. */
  memoryLabel(uri: string): string;
  /** Undefined unless the address is that of a memory, or of a folder of them. */
  placeOf(uri: string): MemoryPlace | undefined;
  /** What a plugin recalled, from the text that it added to a prompt. */
  recalledIn(context: string): Recalled[];
  /** Matches what stands in a text for a value in the vault. */
  placeholder: RegExp;
  /** Matches the end of a path that belongs to the server's own pages or routes, and not to its address. */
  ownPaths: RegExp;
  /** Imports its client when called, so that the pages do not load it. */
  connect(access: MemoryAccess): Promise<Destination>;
}
