// The local copy of a server's memories, and the record of how each was created and changed.

import type { MemoryChange } from "../../destinations/destination";
import type { MemoryBody } from "../../destinations/memories";
import { MEMORY_SERVER } from "../../destinations/registry";
import type { MemoryId, SessionId } from "../../transcript/ids";

export interface Memory extends MemoryBody {
  destination: string;
  uri: string;
  /** By the server's clock, except just after a change that Keptlog made. */
  changedAt: number;
  /** The version stamp from the server's listing when the memory was last fetched. */
  stamp?: string;
  /** Indexed. Equal to `changedAt` while the server has the memory. If absent, only the local copy is left. */
  listedAt?: number;
  /** Set before a request to forget the memory is sent, so that its disappearance is attributed to the user. */
  forgetting?: boolean;
  /** Indexed. */
  forgottenAt?: number;
  /**
   * Indexed by `at`. The memory repeats one that the user had forgotten, whose URI is `of`. That may be its own URI.
   */
  returned?: { at: number; of: string };
}

/** How up to date the local copy of one destination's memories is. */
export interface MemorySyncState {
  /** When the last successful refresh began. */
  at?: number;
  triedAt: number;
  /** An extraction has changed something since that refresh. */
  stale?: boolean;
  /** Present while a refresh runs. It counts the memories to fetch, if there are many. */
  progress?: { read: number; total: number };
  problem?: string;
}

/** The commit that changed a memory. It is kept after the commit is removed, and contains no text of the session. */
export interface MemoryOrigin {
  sessionId: SessionId;
  memoryId: MemoryId;
  archive: number;
  /** For each turn with messages in the commit: its number in the session, and the first of those messages. */
  turns: { number: number; messageId: string }[];
}

export interface MemoryChangeRow extends Omit<MemoryChange, "change"> {
  destination: string;
  /** Deterministic, so every install that learns of this change gives it the same id. */
  id: string;
  at: number;
  /**
   * "added", "updated" and "deleted" come from an extraction if there is an `origin`, and otherwise have an unknown
   * cause. The other values are the user's actions.
   */
  change: MemoryChange["change"] | "corrected" | "forgotten" | "put back";
  origin?: MemoryOrigin;
}

export const isOnServer = (memory: Memory): boolean => memory.listedAt !== undefined;

export const isRemoval = ({ change }: MemoryChangeRow): boolean => change === "deleted" || change === "forgotten";

export const isByUser = ({ change }: Pick<MemoryChangeRow, "change">): boolean =>
  change === "corrected" || change === "forgotten" || change === "put back";

const TITLE_LENGTH = 140;

/** The memory's first line that contains words, without Markdown syntax. */
export function titleOfMemory({ uri, text }: { uri: string; text: string }): string {
  const line = text.match(/^.*[\p{L}\p{N}].*$/mu)?.[0].slice(0, 2 * TITLE_LENGTH) ?? "";
  const title = line.replace(/^\s*(?:#+|[-*>])\s+|\*\*|`/g, "").trim();
  return title.slice(0, TITLE_LENGTH).toWellFormed() || (MEMORY_SERVER.parseMemoryUri(uri)?.name ?? uri);
}

/** Such as "turn 3", "turns 3–4" or "turns 1, 3–4". */
export function describeTurns({ turns }: MemoryOrigin): string {
  const numbers = turns.map(({ number }) => number);
  const runs = numbers.map((n, i) => {
    const [follows, goesOn] = [numbers[i - 1] === n - 1, numbers[i + 1] === n + 1];
    if (follows) return goesOn ? "" : `–${n}`;
    return i > 0 ? `, ${n}` : String(n);
  });
  return `${numbers.length === 1 ? "turn" : "turns"} ${runs.join("")}`;
}
