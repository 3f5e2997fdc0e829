// Ranks search results and groups them by session. Every match is counted, but only the best of each group are kept.

import type { Role } from "../transcript/facts";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/session";
import type { DocFields } from "./doc";

/** This many are shown however many sessions match. */
const MIN_HITS_PER_SESSION = 3;

export interface Hit {
  id: string;
  created: number;
  role: Role | undefined;
  score: number;
  snippet: string;
  /** The files that the query asks about. */
  files: { path: string; changed: boolean }[];
}

export interface Group {
  sessionId: SessionId;
  title: string;
  /** The folder by which the session's project is named. */
  home: string;
  isSubagent: boolean;
  /** The number of all matches in the session, including those not in `hits`. */
  count: number;
  hits: Hit[];
}

export interface Results {
  /** The best groups, with about as many hits in total as were requested. */
  groups: Group[];
  total: number;
  sessions: number;
  failedCommands: number;
  /** The number of matching messages for each file. */
  files: Map<string, number>;
}

type Rank = Pick<Hit, "score" | "created" | "id">;

const byRank = (a: Rank, b: Rank): number => b.score - a.score || b.created - a.created || (a.id < b.id ? 1 : -1);

export interface Ranking {
  /** `hitOf` is called only for a match that may be shown. */
  add(session: Session, home: string, head: DocFields, score: number, files: string[], hitOf: () => Hit): void;
  results(): Results;
}

export function createRanking(limit: number): Ranking {
  const groups = new Map<SessionId, Group>();
  const figures = { total: 0, failedCommands: 0, files: new Map<string, number>() };
  const share = (): number => Math.max(MIN_HITS_PER_SESSION, Math.floor(limit / groups.size));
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
