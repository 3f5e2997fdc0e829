// The results of a search, ranked and grouped by session. All are counted, and only the best of each group are kept.

import type { Role } from "../transcript/facts";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/records";
import type { Head } from "./doc";

/** However many sessions match. */
const FEWEST_SHOWN = 3;

export interface Hit {
  id: string;
  created: number;
  role: Role | undefined;
  score: number;
  snippet: string;
  /** Those that the query is about. */
  files: { path: string; changed: boolean }[];
}

export interface Group {
  sessionId: SessionId;
  title: string;
  /** The folder by which its project is named. */
  home: string;
  isSubagent: boolean;
  /** Of all its matches. */
  count: number;
  hits: Hit[];
}

export interface Results {
  /** The best, with about as many hits between them as were asked for. */
  groups: Group[];
  total: number;
  sessions: number;
  failedCommands: number;
  /** How many of the matching messages are about each file. */
  files: Map<string, number>;
}

type Rank = Pick<Hit, "score" | "created" | "id">;

const byRank = (a: Rank, b: Rank): number => b.score - a.score || b.created - a.created || (a.id < b.id ? 1 : -1);

export interface Ranking {
  /** `hitOf` is called only for a match that may be shown. */
  add(session: Session, home: string, head: Head, score: number, files: string[], hitOf: () => Hit): void;
  results(): Results;
}

export function createRanking(limit: number): Ranking {
  const groups = new Map<SessionId, Group>();
  const figures = { total: 0, failedCommands: 0, files: new Map<string, number>() };
  const share = (): number => Math.max(FEWEST_SHOWN, Math.floor(limit / groups.size));
  return {
    add(session, home, { id, created, failedCommands }, score, files, hitOf) {
      const group = groups.get(session.id) ?? {
        sessionId: session.id,
        title: titleOf(session),
        home,
        isSubagent: !!session.parentId,
        count: 0,
        hits: [],
      };
      groups.set(session.id, group);
      group.count++;
      figures.total++;
      figures.failedCommands += failedCommands;
      for (const file of files) figures.files.set(file, (figures.files.get(file) ?? 0) + 1);
      const place = group.hits.findLastIndex((other) => byRank(other, { id, created, score }) < 0) + 1;
      if (place < share()) group.hits.splice(place, 0, hitOf());
      group.hits.splice(share());
    },
    results() {
      const ranked = [...groups.values()].sort(({ hits: [a] }, { hits: [b] }) => (a && b ? byRank(a, b) : 0));
      let shown = 0;
      const best = ranked
        .slice(0, limit)
        .map((group) => ({ ...group, hits: group.hits.slice(0, share()) }))
        .filter(({ hits }) => (shown += hits.length) - hits.length < limit);
      return { ...figures, files: new Map(figures.files), groups: best, sessions: groups.size };
    },
  };
}
