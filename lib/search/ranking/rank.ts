// The order of results, which is the same for sessions and for their messages.

export interface Rank {
  /** It has the query exactly as typed, and few sessions do. */
  isExact: boolean;
  /** It changed a file that the query asks about. */
  hasChange: boolean;
  score: number;
  created: number;
}

export const byRank = (a: Rank, b: Rank): number =>
  Number(b.isExact) - Number(a.isExact) ||
  Number(b.hasChange) - Number(a.hasChange) ||
  b.score - a.score ||
  b.created - a.created;

/** The first `count` by rank, without sorting the rest. A common word can be in every message of a long session. */
export function bestOf<T extends Rank>(results: T[], count: number): T[] {
  let best: T[] = [];
  let worstKept: T | undefined;
  for (const result of results) {
    if (worstKept && byRank(result, worstKept) >= 0) continue;
    if (best.push(result) < 2 * count) continue;
    best = best.sort(byRank).slice(0, count);
    worstKept = best.at(-1);
  }
  return best.sort(byRank).slice(0, count);
}
