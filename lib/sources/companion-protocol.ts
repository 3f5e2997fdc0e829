// What the extension and the companion say to each other. The companion is built with this file.

import type { FileKind } from "./journal-paths";

export const HOST_NAME = "keptlog.companion";
export const COMPANION_FILE = "keptlog-companion.mjs";

/** Raise it when either side could not work with the other's last release. */
export const PROTOCOL = 1;

export interface FileName {
  format: string;
  /** From the agent's folder, with slashes. */
  path: string;
}

export interface SeenFile extends FileName {
  kind: FileKind;
  modified: number;
  /** Differs after any change. Absent once the file is gone. */
  stamp?: string;
}

export interface Run {
  sessionId: string;
  status: string;
  waitingFor?: string;
}

export interface AgentFolder {
  format: string;
  folder: string;
  exists: boolean;
}

export interface Location {
  folder: string;
  /** With every link resolved. */
  real: string;
  /** It does not exist, or could not be looked at. */
  isGone: boolean;
  /** `root` is the main checkout, also of a worktree. `origin` is a host and a path, and never has a login. */
  repository?: { root: string; checkout: string; origin?: string };
}

/** Where a line begins. The `seal` is a hash of bytes before it, and so shows whether the file is still the same. */
export interface Resume {
  offset: number;
  seal?: string;
}

export interface Piece {
  /** In Base64. They end with a line, if any ends in them. */
  bytes: string;
  next: Resume;
  atEnd: boolean;
}

export interface Requests {
  /** Notices begin after it. */
  hello(): { protocol: number; version: string; installedAt: number };
  read(file: FileName, from: Resume): Piece | "rewritten" | "gone";
  locate(folders: string[]): Location[];
}

export type Notice =
  | { notice: "files"; files: SeenFile[] }
  /** Every file has been told of once. It comes again whenever a field changes. */
  | { notice: "listed"; folders: AgentFolder[]; unreadable?: string }
  | { notice: "runs"; runs: Run[] };

export type Request = {
  [Ask in keyof Requests]: { id: number; ask: Ask; args: Parameters<Requests[Ask]> };
}[keyof Requests];
export type Reply = { id: number; result: unknown } | { id: number; error: string };
