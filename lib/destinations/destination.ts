// The interface between delivery and a memory server. An adapter throws `RequestFailure` for every server or network
// error, and must pass `test/contract/destination-suite.ts`.

import type { MemoryId, SessionId } from "../transcript/ids";
import type { Memories, MemoryPlace, Recalled } from "./memories";
import type { Content, OutgoingMessage } from "./outgoing";

/** A message as the server stores it. `marks` are its part keys. */
export interface ServerRow {
  /** The server's own id for the row. */
  rowId: string;
  /** Absent for a foreign row, which something other than Keptlog wrote. */
  messageId?: string;
  role: string;
  marks: string[];
  excerpt: string;
}

export interface FullRow extends ServerRow {
  /** One for each part. A tool's output is empty if the server stores it in a separate file. */
  contents: Content[];
}

export interface SessionContents {
  /** The rows that are appended but not yet committed. "torn" if damage prevents appending or committing. */
  live: ServerRow[] | "torn";
  /** The archives after the requested one, oldest first. */
  archives: { number: number; rows: ServerRow[] }[];
  /** The highest archive number that exists. */
  highest: number;
  /** The session's creation time, which changes if it is deleted and recreated. */
  born?: string;
  /** Whoever created the session turned on the server's automatic commits for it. */
  commitsItself?: boolean;
}

export interface MemorySession {
  id: MemoryId;
  uri: string;
}

export interface MemoryChange {
  change: "added" | "updated" | "deleted";
  uri: string;
  /** The memory's text after the change, or its last text if it was deleted. */
  text: string;
  /** The text that an update replaced. */
  before?: string;
}

/** A memory that extraction found but the server did not write. The server does not retry it. */
export interface SkippedMemory {
  /** Such as "events". */
  kind: string;
  reason: string;
}

export type Extraction =
  | { state: "running" }
  /**
   * `off` means that extraction is disabled on the server. `at` is by the server's clock, and absent in commits that
   * format 1 stored.
   */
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

/** A text file on the server that all of a user's installs can read and change. */
export interface LeaseFile {
  read(): Promise<string | undefined>;
  /** Compare-and-swap: writes only if the file still contains `before`, and resolves with whether it did. */
  swap(before: string | undefined, after: string): Promise<boolean>;
}

export interface VaultField {
  /** The memory session in which the server first saw the value. */
  owner: string;
  field: string;
}

export interface VaultValue extends VaultField {
  value: string;
}

/**
 * The vault is where the server stores values that it believes are secrets. Archives contain placeholders that refer to
 * it.
 */
export interface Vault {
  /** The names of all memory sessions with vault entries. */
  owners(): Promise<string[]>;
  /** Every value that an owner has ever had, and that the server still returns. */
  historyOf(owner: string): Promise<string[]>;
  /** The owner's current values, which the server replaces in later messages. */
  valuesOf(owner: string): Promise<VaultValue[]>;
  /** The names of the memory sessions that refer to this entry. */
  sessionsUsing(field: VaultField): Promise<string[]>;
  /** The value stays in the vault's history until its owner has no entries left. */
  remove(field: VaultField): Promise<void>;
  /** Removes all of an owner's entries, and their history. */
  clear(owner: string): Promise<void>;
}

/** One of the files in which the server stores a session. `text` is absent if it is too damaged to read. */
export interface SessionFile {
  path: string;
  text?: string;
  /** The ids of the rows in the file. */
  rowIds: string[];
}

/** The largest content that the server accepts. */
export interface ServerLimits {
  /** Characters in one text. `message` limits all the texts of a message together. */
  text: number;
  message: number;
  /** The nesting depth of a tool's input. `nodes` limits its number of values. */
  depth: number;
  nodes: number;
}

export interface ListedSession {
  name: string;
  /** Changes when rows are added. */
  stamp: string;
}

export interface Destination {
  leaseFile: LeaseFile;
  vault: Vault;
  memories: Memories;
  /** Checks that the server is up and accepts our key, and returns the user that it identifies us as. */
  identify(): Promise<{ version: string; user: string }>;
  /** Creates the session unless it exists. */
  open(name: string): Promise<MemorySession>;
  /** Returns a session's id and URI, whether or not it exists. */
  locate(name: string): Promise<MemorySession>;
  find(name: string): Promise<MemorySession | undefined>;
  /** Lists the sessions that have any rows. The request does not reveal any of our session ids. */
  listSessions(): Promise<ListedSession[]>;
  /** Includes every row that was stored before the call began. Undefined if the session does not exist. */
  read(session: MemorySession, afterArchive: number): Promise<SessionContents | undefined>;
  /** Atomic, and never deduplicates. Resolves with the number of live rows, including these. */
  append(session: MemorySession, messages: OutgoingMessage[], peer: string | undefined): Promise<number>;
  stopAutoCommit(session: MemorySession): Promise<void>;
  /**
   * Moves every live row into a new archive and starts extraction. Safe to repeat.
   * Resolves with the archive's number, if it made one.
   */
  commit(session: MemorySession): Promise<number | undefined>;
  /** The rows of an archive that `commit` has just created. Undefined if they cannot be read. */
  archive(session: MemorySession, number: number): Promise<ServerRow[] | undefined>;
  /** An archive's rows, or the live ones, with their full content. Empty if they cannot be read. */
  contents(session: MemorySession, archive: number | "live"): Promise<FullRow[]>;
  /** Every file that the server has for a session, with vault placeholders resolved. */
  files(session: MemorySession): AsyncGenerator<SessionFile>;
  /** The conversation text in one of those files, without the server's ids, timestamps and summaries. */
  conversationIn(path: string, text: string): string[];
  extraction(session: MemorySession, archive: number): Promise<Extraction>;
  /** Nearest first. With `peers`, it searches only the user's own memories and those of these projects. */
  search(query: string, peers?: string[]): Promise<MemoryHit[]>;
  /** An extraction that is still running recreates the session when it ends. */
  remove(session: MemorySession): Promise<void>;
}

/** One kind of memory server: its naming rules, and how to connect to one. */
export interface MemoryServer {
  /**
   * `agent` is a prefix such as `cc`. `generation` starts at 1, and rises each time a corrupted session on the server
   * makes Keptlog start a new one.
   */
  sessionName(agent: string, session: { id: SessionId; parentId?: SessionId }, generation: number): string;
  /** The name that the server's own importer gives a session. `agent` is a source's `importerName`. */
  importedName(agent: string, id: SessionId): string;
  /**
   * The session id in a memory session's name, followed by its parent's id if there is one. Works for any writer's
   * names.
   */
  idsInName(name: string): SessionId[];
  /** Removes the agent's prefix from a memory session's name. Other text is returned unchanged. */
  idInName(name: string, agents: string[]): string;
  /** The name under which a repository's memories are filed, derived from its folder. */
  peerFromRoot(root: string): string;
  /** Like `peerFromRoot`, from a remote's address or a typed name. Empty if it has no usable character. */
  peerFromInput(typed: string): string;
  limits: ServerLimits;
  /** A search's hit with a lower score has nothing to do with the query. */
  minScore: number;
  /** Matches the names of the tools with which the server's plugin lets a model write to memory. */
  writingTools: RegExp;
  /** The URL of a session in the server's own UI. */
  sessionPage(url: string, id: MemoryId): string;
  /** A memory's URI without the prefix that all of a user's memories share. */
  memoryLabel(uri: string): string;
  /** Undefined unless the URI is that of a memory, or of a folder of memories. */
  parseMemoryUri(uri: string): MemoryPlace | undefined;
  /** Parses the memories that a plugin recalled from the text that it added to a prompt. */
  recalledIn(context: string): Recalled[];
  /** Matches the placeholder that the server puts in a text for a vault value. */
  placeholder: RegExp;
  /** Matches the server's own pages and routes at the end of a path, which are removed from a pasted address. */
  ownPaths: RegExp;
  /** Loads the client on demand, so that pages do not include it. */
  connect(access: MemoryAccess): Promise<Destination>;
}
