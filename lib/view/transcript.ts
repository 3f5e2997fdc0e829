import { useEffect, useState } from "preact/hooks";
import type { Database } from "../store/core/database";
import { incidentsOf } from "../store/core/incidents";
import { pagesOf } from "../store/core/message-ranges";
import { getSession } from "../store/core/sessions";
import { type ForkPoint, forkPointOf } from "../store/forks/fork-point";
import { gapsAfter } from "../store/recording/engines";
import { recordedCount } from "../transcript/counts";
import type { Position, SessionId } from "../transcript/ids";
import type { Incident, StreamGap } from "../transcript/incident";
import { isVisible } from "../transcript/message";
import { type MessageOutline, toMessageOutline } from "../transcript/outline";
import type { Session } from "../transcript/session";
import { useApp } from "./app";
import { useLive } from "./live";

const NONE: never[] = [];

export const useIncidents = (id: SessionId): Incident[] => useLive((db) => incidentsOf(db, id), [id]) ?? NONE;

const MAX_GAPS = 200;

export function useGaps(engine: string | undefined, from = 0): StreamGap[] {
  return useLive((db) => gapsAfter(db, engine, from, MAX_GAPS), [engine, from]) ?? NONE;
}

/**
 * Messages usually change near the end, so only this many are read again, unless the counts show that others changed.
 */
const TAIL = 30;

async function readMessageOutlines(
  db: Database,
  session: Session,
  known: MessageOutline[],
  signal: AbortSignal,
): Promise<MessageOutline[]> {
  const from: Position | undefined = known.at(-TAIL);
  const outlines = from ? known.slice(0, -TAIL) : [];
  for await (const page of pagesOf(db, session.id, 1000, from)) {
    if (signal.aborted) return known;
    outlines.push(...page.filter(isVisible).map(toMessageOutline));
  }
  const { counts } = (await getSession(db, session.id)) ?? session;
  const count = (has: (outline: MessageOutline) => unknown): number => outlines.filter(has).length;
  const agrees =
    outlines.length === recordedCount(counts) &&
    count((b) => b.failure) === counts.failed &&
    count((b) => b.starred) === counts.starred &&
    count((b) => b.state === "pending") === counts.pending &&
    count((b) => b.state === "committed") === counts.committed &&
    count((b) => !b.removed) === counts.present;
  return agrees || !from ? outlines : readMessageOutlines(db, session, [], signal);
}

/**
 * The outline of every message in a session. Loading starts after the first paint, so that the transcript appears
 * first.
 */
export function useMessageOutlines(session: Session): MessageOutline[] | undefined {
  const { db } = useApp();
  const [read, setRead] = useState<{ outlines: MessageOutline[]; savedAt: number }>();
  const stale = read?.savedAt !== session.savedAt;
  // A read in progress is allowed to finish, or a busy session would never complete one.
  useEffect(() => {
    if (!stale) return;
    const leaving = new AbortController();
    readMessageOutlines(db, session, read?.outlines ?? [], leaving.signal).then(
      (outlines) => leaving.signal.aborted || setRead({ outlines, savedAt: session.savedAt }),
      console.error,
    );
    return () => leaving.abort();
  }, [stale, read]);
  return read?.outlines;
}

export type { ForkPoint };

export const useForkPoint = (session: Session): ForkPoint | undefined =>
  useLive((db) => forkPointOf(db, session), [session.id, session.copy, session.about?.created, session.read?.at]);
