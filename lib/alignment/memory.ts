// Our copy of a server's memories, and what is known of how each came to be.

import type { MemoryChange } from "../destinations/destination";
import type { MemoryBody } from "../destinations/memories";
import { MEMORY_SERVER } from "../destinations/registry";
import type { MemoryId, SessionId } from "../transcript/ids";

export interface Memory extends MemoryBody {
  destination: string;
  uri: string;
  /** By the server's clock, except just after a change of our own. */
  changedAt: number;
  /** That of the listing after which it was read. */
  stamp?: string;
  /** Indexed. Equal to `changedAt` while the server has it. Without it, this copy is all that is left. */
  listedAt?: number;
  /** Stored before a request to forget it leaves, so that its absence is known to be the user's wish. */
  forgetting?: boolean;
  /** Indexed. */
  forgottenAt?: number;
  /** Indexed by `at`. It says what the user had forgotten under the address `of`, which may be its own. */
  returned?: { at: number; of: string };
}

/** How fresh our copy of one destination's memories is. */
export interface Mirror {
  /** When the last refresh that ended well began. */
  at?: number;
  triedAt: number;
  /** An extraction has changed something since. */
  stale?: boolean;
  /** While a refresh runs. It counts the bodies to read, if they are many. */
  progress?: { read: number; total: number };
  problem?: string;
}

/** The commit that changed a memory. It outlasts the commit, and holds no text of the session. */
export interface Origin {
  sessionId: SessionId;
  memoryId: MemoryId;
  archive: number;
  /** Each turn that the commit held some of: its number in the session, and the first of those messages. */
  turns: { number: number; messageId: string }[];
}

export interface Change extends Omit<MemoryChange, "change"> {
  destination: string;
  /** The same in every install that learns of this change from the server. */
  id: string;
  at: number;
  /** The first three are an extraction's if there is an origin, and were otherwise only noticed. The rest are the user's. */
  change: MemoryChange["change"] | "corrected" | "forgotten" | "put back";
  origin?: Origin;
}

export const isHeld = (memory: Memory): boolean => memory.listedAt !== undefined;

export const isRemoval = ({ change }: Change): boolean => change === "deleted" || change === "forgotten";

export const isByUser = ({ change }: Pick<Change, "change">): boolean =>
  change === "corrected" || change === "forgotten" || change === "put back";

const TITLE_LENGTH = 140;

/** Its first line with words in it, less the marks of Markdown. */
export function titleOfMemory({ uri, text }: { uri: string; text: string }): string {
  const line = text.match(/^.*[\p{L}\p{N}].*$/mu)?.[0].slice(0, 2 * TITLE_LENGTH) ?? "";
  const title = line.replace(/^\s*(?:#+|[-*>])\s+|\*\*/g, "").trim();
  return title.slice(0, TITLE_LENGTH).toWellFormed() || (MEMORY_SERVER.placeOf(uri)?.name ?? uri);
}

/** Such as "turn 3", "turns 3–4" or "turns 1, 3–4". */
export function describeTurns({ turns }: Origin): string {
  const numbers = turns.map(({ number }) => number);
  const runs = numbers.map((n, i) => {
    const [follows, goesOn] = [numbers[i - 1] === n - 1, numbers[i + 1] === n + 1];
    if (follows) return goesOn ? "" : `–${n}`;
    return i > 0 ? `, ${n}` : String(n);
  });
  return `${numbers.length === 1 ? "turn" : "turns"} ${runs.join("")}`;
}
