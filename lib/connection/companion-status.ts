// The stored status of the companion, the native program that reads agents' transcript files.

import type { Health } from "./health";

/** Used in place of an engine's address for sessions that the companion records. */
export const COMPANION = "companion";

/** "absent" means that the companion is not installed for this browser, or for this extension's id. */
export type CompanionProblem = "restart" | "absent" | "exited" | "outdated";

export interface CompanionStatus extends Health<CompanionProblem> {
  /** When the user turned the companion on. */
  onAt: number;
  /** When the companion was first both installed and turned on. Older messages stay local. */
  liveFrom?: number;
  folders?: { format: string; folder: string; label?: string; exists: boolean }[];
  /** It works, but lacks some of the requests or kinds of file that this Keptlog knows. */
  isOutdated?: boolean;
  /** At least this many files have yet to be read. */
  backlog?: number;
  /** How long reading them will take. */
  msLeft?: number;
  /** A file or folder that cannot be read, and why. */
  unread?: string;
}

/** Browsers report no error code, so the message is matched. */
export const companionProblemFrom = (reason: string): CompanionProblem =>
  /not found|forbidden|no such native application/i.test(reason) ? "absent" : "exited";

/** Whether the companion has found the folder of an agent that writes transcript files. */
export const hasFoundAgent = (status: CompanionStatus | undefined): boolean =>
  !!status?.folders?.some(({ exists }) => exists);
