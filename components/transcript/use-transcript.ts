import { useEffect, useState } from "preact/hooks";
import type { Database } from "../../lib/store/core/database";
import { incidentsOf } from "../../lib/store/core/incidents";
import { pagesOf } from "../../lib/store/core/message-ranges";
import { getSession } from "../../lib/store/core/sessions";
import { type ForkPoint, forkPointOf } from "../../lib/store/forks/fork-point";
import { gapsAfter } from "../../lib/store/recording/engines";
import { recordedCount } from "../../lib/transcript/counts";
import type { Position, SessionId } from "../../lib/transcript/ids";
import type { Incident, StreamGap } from "../../lib/transcript/incident";
import { isVisible } from "../../lib/transcript/message";
import { type MessageOutline, toMessageOutline } from "../../lib/transcript/outline";
import type { Session } from "../../lib/transcript/session";
import { useApp } from "../../lib/view/app";
import { useLive } from "../../lib/view/live";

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
