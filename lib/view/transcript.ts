import { useEffect, useState } from "preact/hooks";
import type { Database } from "../store/database";
import { gapsAfter } from "../store/engines";
import { type ForkPoint, forkPointOf } from "../store/forks/fork-point";
import { incidentsOf } from "../store/incidents";
import { getSession } from "../store/sessions";
import { pagesOf } from "../store/window";
import { recorded } from "../transcript/counts";
import type { Position, SessionId } from "../transcript/ids";
import { type Brief, briefOf } from "../transcript/outline";
import { type Gap, type Incident, isAudible, type Session } from "../transcript/records";
import { useApp } from "./app";
import { useLive } from "./live";

const NONE: never[] = [];

export const useIncidents = (id: SessionId): Incident[] => useLive((db) => incidentsOf(db, id), [id]) ?? NONE;

const MOST_GAPS = 200;

export function useGaps(engine: string | undefined, from = 0): Gap[] {
  return useLive((db) => gapsAfter(db, engine, from, MOST_GAPS), [engine, from]) ?? NONE;
}

/** Messages change near the end, so only these are read again, unless the counts show that others did. */
const TAIL = 30;

async function readBriefs(db: Database, session: Session, known: Brief[], signal: AbortSignal): Promise<Brief[]> {
  const from: Position | undefined = known.at(-TAIL);
  const briefs = from ? known.slice(0, -TAIL) : [];
  for await (const page of pagesOf(db, session.id, 1000, from)) {
    if (signal.aborted) return known;
    briefs.push(...page.filter(isAudible).map(briefOf));
  }
  const { counts } = (await getSession(db, session.id)) ?? session;
  const count = (has: (brief: Brief) => unknown): number => briefs.filter(has).length;
  const agrees =
    briefs.length === recorded(counts) &&
    count((b) => b.failure) === counts.failed &&
    count((b) => b.starred) === counts.starred &&
    count((b) => b.state === "pending") === counts.pending &&
    count((b) => b.state === "committed") === counts.committed &&
    count((b) => !b.removed) === counts.present;
  return agrees || !from ? briefs : readBriefs(db, session, [], signal);
}

/** Every message of a session in brief. Reading starts after the first paint, so that the transcript comes first. */
export function useBriefs(session: Session): Brief[] | undefined {
  const { db } = useApp();
  const [read, setRead] = useState<{ briefs: Brief[]; savedAt: number }>();
  const stale = read?.savedAt !== session.savedAt;
  // A read under way is left to finish, or a busy session would never get one done.
  useEffect(() => {
    if (!stale) return;
    const leaving = new AbortController();
    readBriefs(db, session, read?.briefs ?? [], leaving.signal).then(
      (briefs) => leaving.signal.aborted || setRead({ briefs, savedAt: session.savedAt }),
      console.error,
    );
    return () => leaving.abort();
  }, [stale, read]);
  return read?.briefs;
}

export type { ForkPoint };

export const useForkPoint = (session: Session): ForkPoint | undefined =>
  useLive((db) => forkPointOf(db, session), [session.id, session.copy, session.about?.created, session.read?.at]);
