// The messages between the extension and the companion. Both are built with this file.

import type { BackupRequests } from "../../connection/backup-protocol";
import type { TerminalReply } from "../../connection/terminal-protocol";
import { canonicalJson, hash64 } from "../../transcript/hash";
import type { FileKind } from "./paths";
import type { TranscriptLocation } from "./reader";

export const HOST_NAME = "keptlog.companion";
export const COMPANION_FILE = "keptlog-companion.mjs";

/** Raise this when either side could not work with the other's previous release. Recording then waits for an update. */
export const PROTOCOL = 1;

/** Raise this when a request is added. */
const REQUESTS_VERSION = 3;

/**
 * Differs if a companion was built with other requests, or with another list of files. It then still records, and the
 * user is asked to update it.
 */
export const abilitiesHash = (locations: TranscriptLocation[]): string =>
  hash64(canonicalJson([REQUESTS_VERSION, locations]));

export interface FileName {
  format: string;
  /** Relative to the agent's folder, with forward slashes. */
  path: string;
}

export interface ListedFile extends FileName {
  kind: FileKind;
  modified: number;
  size?: number;
  /** Changes whenever the file does. Absent once the file is gone. */
  stamp?: string;
}

export interface AgentRun {
  sessionId: string;
  status: string;
  waitingFor?: string;
}

export interface AgentFolder {
  format: string;
  folder: string;
  /** Who writes there, unless it is the agent's own folder. */
  label?: string;
  exists: boolean;
}

export interface FolderLocation {
  folder: string;
  /** The folder's path with every symbolic link resolved. */
  real: string;
  /** The folder does not exist, or could not be examined. */
  isGone: boolean;
  /**
   * `root` is the main checkout, even for a worktree. `origin` is the remote's host and path, and never includes
   * credentials.
   */
  repository?: { root: string; checkout: string; origin?: string };
}

/**
 * The offset of a line's start. `seal` is a checksum of bytes before it, which shows whether the file has been
 * rewritten.
 */
export interface FileOffset {
  offset: number;
  seal?: string;
}

export interface FileChunk {
  /** Base64. The chunk ends at a line break, if it contains one. */
  bytes: string;
  isDeflated?: true;
  next: FileOffset;
  atEnd: boolean;
}

export interface Packing {
  ignoredPrefixes: string[];
}

export interface Requests extends BackupRequests {
  /** The companion starts sending notices after this request. */
  hello(): { protocol: number; abilities?: string; version: string; installedAt: number; hasAgreedToAgents?: boolean };
  /** With `packing`, a chunk may be compressed, and may lack the lines that begin with an ignored prefix. */
  read(file: FileName, from: FileOffset, packing?: Packing): FileChunk | "rewritten" | "gone";
  locate(folders: string[]): FolderLocation[];
  /** Opens the socket for the `keptlog` command, whose requests then arrive as notices. */
  listen(install: { browser: string; backup: string }): void;
  replyToTerminal(number: number, reply: TerminalReply): void;
  /** Returns the file's path. */
  saveBrief(sessionId: string, text: string): string;
  removeBrief(sessionId: string): void;
}

/** A request from the `keptlog` command. It has not been validated. */
export interface TerminalNotice {
  notice: "terminal";
  number: number;
  request: unknown;
}

export type Notice =
  | { notice: "files"; files: ListedFile[] }
  /** Sent once every file has been reported, and again whenever one of its fields changes. */
  | { notice: "listed"; folders: AgentFolder[]; unreadable?: string }
  | { notice: "runs"; runs: AgentRun[] }
  | TerminalNotice;

export type Request = {
  [Ask in keyof Requests]: { id: number; ask: Ask; args: Parameters<Requests[Ask]> };
}[keyof Requests];
export type Reply = { id: number; result?: unknown } | { id: number; error: string };
