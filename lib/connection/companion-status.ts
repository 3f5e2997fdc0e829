// What is stored about the companion, while the browser permits it.

import type { Health } from "./health";

/** Stands for the companion where an engine has its address. */
export const COMPANION = "companion";

/** "absent": it is not installed for this browser, or for this extension's id. */
export type CompanionProblem = "restart" | "absent" | "exited" | "outdated";

export interface CompanionStatus extends Health<CompanionProblem> {
  /** When the user turned it on. */
  onAt: number;
  /** When it was both installed and turned on. Older messages stay local. */
  liveFrom?: number;
  folders?: { format: string; folder: string; exists: boolean }[];
  /** At least this many files have yet to be read. */
  backlog?: number;
  /** A file or folder that cannot be read, and why. */
  unread?: string;
}

/** Browsers give no code, only these words. */
export const problemFrom = (reason: string): CompanionProblem =>
  /not found|forbidden|no such native application/i.test(reason) ? "absent" : "exited";

/** Whether it has ever found an agent, which shows that the user runs one that has no engine. */
export const hasFoundAgent = (status: CompanionStatus | undefined): boolean =>
  !!status?.folders?.some(({ exists }) => exists);
