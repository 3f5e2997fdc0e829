import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Database } from "../store/database";
import { gapsAfter } from "../store/engines";
import { incidentsOf } from "../store/incidents";
import { consistently, getMessage, withBlocks } from "../store/messages";
import { getSession } from "../store/sessions";
import { audible, messagesBefore, messagesFrom, pagesOf } from "../store/window";
import { recorded } from "../transcript/counts";
import type { Position, SessionId } from "../transcript/ids";
import { type Brief, briefOf } from "../transcript/outline";
import { type FullMessage, type Gap, type Incident, isAudible, type Session } from "../transcript/records";
import { useApp } from "./app";
import { useLive } from "./live";

/** A place in a session: either end, or a message. */
export type Place = "first" | "last" | { id: string };

export interface MessageWindow {
  /** What it was read around, and how far. */
  place: Place;
  reach: number;
  messages: FullMessage[];
  earlier: boolean;
  later: boolean;
  /** The place names a message that is not in this session, so the end was read instead. */
  lost: boolean;
}

async function readWindow(
  db: Database,
  id: SessionId,
  place: Place,
  reach: number,
  held: Map<string, FullMessage>,
): Promise<MessageWindow> {
  const at = typeof place === "object" ? await getMessage(db, id, place.id) : undefined;
  const [before, after] = await Promise.all([
    place === "first" ? [] : audible(reach + 1, (limit) => messagesBefore(db, id, at, limit)),
    place === "first" || at ? audible(reach + 1, (limit) => messagesFrom(db, id, at, limit)) : [],
  ]);
  const rows = [...before.slice(0, reach).reverse(), ...after.slice(0, reach)];
  const changed = rows.filter(
    (row) => held.get(row.id)?.message.version !== row.version || held.get(row.id)?.message.state !== row.state,
  );
  const fresh = new Map((await withBlocks(db, id, changed)).map((full) => [full.message.id, full]));
  const messages = rows.flatMap((row) => fresh.get(row.id) ?? held.get(row.id) ?? []);
  held.clear();
  for (const full of messages) held.set(full.message.id, full);
  return {
    place,
    reach,
    messages,
    earlier: before.length > reach,
    later: after.length > reach,
    lost: typeof place === "object" && !at,
  };
}

/**
 * The `reach` messages on each side of a place, live. A message that has not changed stays the same object,
 * and the last window stays until the next has been read.
 */
export function useMessageWindow(id: SessionId, place: Place, reach: number): MessageWindow | undefined {
  const held = useMemo(() => new Map<string, FullMessage>(), []);
  const last = useRef<MessageWindow | undefined>(undefined);
  last.current =
    useLive((db) => consistently(db, () => readWindow(db, id, place, reach, held)), [id, place, reach]) ?? last.current;
  return last.current;
}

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
