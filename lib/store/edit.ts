// The one way in which sessions and messages change. Whatever the caller does to the draft, the same
// transaction brings each message's state, its session's counts and the totals into line with it.

import { basisOf, countsOf, stateOf } from "../alignment/message-state";
import type { LogEntry } from "../log/codes";
import { byPosition, type SessionId } from "../transcript/ids";
import {
  addCounts,
  type Chunk,
  type Message,
  noCounts,
  recorded,
  type Session,
  sameCounts,
} from "../transcript/records";
import { BY_POSITION, type Database, startingWith } from "./database";
import { type Draft, type Entry, newEntry } from "./draft/draft";
import { findRepeat, summarise } from "./draft/summarise";
import { keepOut, letIn } from "./draft/tombstone";
import { chunksOf, messagesById, messagesOf } from "./messages";
import { readConfig, readTotals, setMeta } from "./meta";

/** Streamed text leaves the message's row once it is this long, so each write stays small. */
const CHUNK_LENGTH = 2048;
const AFTER_OVERFLOW = 10;

export interface Scope {
  sessionIds: Iterable<SessionId>;
  messageIds?: Iterable<string>;
  /** Whether the messages' parts are needed. Their streamed text is loaded too, except for `appendOnly`. */
  parts?: boolean;
  appendOnly?: ReadonlySet<string>;
  /** The user asked for these rows, so a tombstone does not keep them out. */
  revives?: boolean;
}

export function transact<T>(db: Database, work: () => Promise<T>): Promise<T> {
  const tables = [
    db.sessions,
    db.messages,
    db.bodies,
    db.chunks,
    db.marks,
    db.meta,
    db.outbox,
    db.links,
    db.commits,
    db.tombstones,
  ];
  return db.transaction("rw", tables, work);
}

async function load(db: Database, scope: Scope, now: number): Promise<Draft> {
  const [config, sessions, messages] = await Promise.all([
    readConfig(db),
    db.sessions.bulkGet([...new Set(scope.sessionIds)]),
    messagesById(db, [...new Set(scope.messageIds)]),
  ]);
  const bodies = scope.parts ? await db.bodies.bulkGet(messages.map((message) => message.id)) : [];
  const entries = new Map<string, Entry>();
  for (const [i, message] of messages.entries()) {
    const needsText =
      scope.parts && !scope.appendOnly?.has(message.id) && message.streams.some((stream) => stream.chunks > 0);
    entries.set(message.id, newEntry(message, bodies[i]?.parts, needsText ? await chunksOf(db, message.id) : []));
  }
  const known = sessions.filter((session) => session !== undefined);
  return {
    now,
    config,
    sessions: new Map(known.map((session) => [session.id, session])),
    entries,
    marks: [],
    logs: [],
  };
}

/** `stored` has the ids that the draft was loaded with. Only what is new in it can be something that was removed. */
async function heedTombstones(db: Database, draft: Draft, stored: Set<string>, revives: boolean): Promise<void> {
  const grown = new Set(
    [...draft.entries.values()].flatMap(({ message }) => (stored.has(message.id) ? [] : message.sessionId)),
  );
  const doubtful = [...draft.sessions.values()].filter(
    ({ id, forgotten }) => !stored.has(id) || (forgotten !== undefined && grown.has(id)),
  );
  for (const tombstone of await db.tombstones.bulkGet(doubtful.map(({ id }) => id))) {
    const next = tombstone && (revives ? letIn(draft, tombstone) : keepOut(draft, tombstone, stored));
    if (next && next.messageIds.length !== tombstone.messageIds.length) await db.tombstones.put(next);
  }
}

/** Fills in the facts of a session that depend on other rows. */
async function relate(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<void> {
  const revertId = session.info?.revert?.messageID;
  if (revertId !== session.revertedFrom?.id) {
    const from = revertId && (draft.entries.get(revertId)?.message ?? (await db.messages.get(revertId)));
    const forgotten = revertId && !from && (await db.tombstones.get(session.id))?.messageIds.includes(revertId);
    session.revertedFrom = from
      ? { id: from.id, created: from.created }
      : forgotten
        ? { id: revertId, created: 0 }
        : undefined;
  }
  if (session.parentId && session.keepLocal === undefined)
    session.keepLocal = !!(await db.sessions.get(session.parentId))?.keepLocal;
  if (!changed.some((entry) => entry.changed === "parts")) return;
  for (const overflow of session.overflows.filter(({ repeat }) => !repeat)) {
    const [, end] = startingWith(session.id);
    const stored = await db.messages
      .where(BY_POSITION)
      .between([session.id, overflow.at.created], end)
      .limit(AFTER_OVERFLOW)
      .toArray();
    const following = [
      ...stored.filter((m) => !draft.entries.has(m.id)),
      ...[...draft.entries.values()].map((e) => e.message),
    ];
    overflow.repeat = findRepeat(overflow.at.id, following.filter((m) => m.sessionId === session.id).sort(byPosition));
  }
}

/** Returns whether the message's state or share of the counts changed. */
function restate(draft: Draft, session: Session, message: Message): boolean {
  const before = message.counted;
  message.state = stateOf(message, session, draft.config);
  message.pendingAt = message.state === "pending" ? message.created : undefined;
  message.counted = countsOf(message, session, draft.config);
  if (before) addCounts(session.counts, before, -1);
  addCounts(session.counts, message.counted, 1);
  return !before || !sameCounts(before, message.counted);
}

/** Returns the messages to write. */
async function reconcile(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<Message[]> {
  for (const entry of changed) if (entry.changed === "parts") summarise(entry, session);
  await relate(db, draft, session, changed);
  const basis = basisOf(session, draft.config);
  const others = basis !== session.basis && recorded(session.counts) > 0 ? await messagesOf(db, session.id) : [];
  session.basis = basis;
  const rows = changed.map((entry) => entry.message);
  for (const row of rows) {
    row.version++;
    restate(draft, session, row);
  }
  if (draft.marks.length > 0 || changed.some((entry) => entry.changed === "parts")) session.savedAt = draft.now;
  const ids = new Set(rows.map((row) => row.id));
  const restated = others.filter((other) => !ids.has(other.id) && restate(draft, session, other));
  const news = [...restated, ...changed.filter((entry) => entry.changed === "parts").map((entry) => entry.message)];
  if (news.some((message) => message.state === "pending")) session.unflushedAt = draft.now;
  if (session.counts.pending === 0) delete session.unflushedAt;
  return [...rows, ...restated];
}

function spill({ id, streams }: Message): Chunk[] {
  return streams.flatMap((stream) => {
    if (stream.tail.length < CHUNK_LENGTH) return [];
    const chunk = { messageId: id, partId: stream.partId, n: stream.chunks++, text: stream.tail };
    stream.tail = "";
    return chunk;
  });
}

async function saveMarks(db: Database, { marks }: Draft): Promise<void> {
  const ids = [...new Set(marks.map((mark) => mark.id))];
  const stored = await db.marks.bulkGet(ids);
  const byId = new Map(ids.map((id, i) => [id, stored[i]]));
  for (const { id, update } of marks) byId.set(id, update(byId.get(id)));
  await db.marks.bulkPut([...byId.values()].filter((mark) => mark !== undefined));
}

const saveBodies = (db: Database, entries: Entry[]): Promise<unknown> =>
  db.bodies.bulkPut(entries.map(({ message, parts }) => ({ messageId: message.id, parts })));

/** Reconciles and writes the changed entries, with the bodies of `streamed`. `before` has each session as it was loaded. */
async function saveRows(
  db: Database,
  draft: Draft,
  changed: Entry[],
  streamed: Entry[],
  before: Map<SessionId, string>,
): Promise<void> {
  const sessions = [...draft.sessions.values()];
  const bySession = new Map<SessionId, Entry[]>(sessions.map(({ id }) => [id, []]));
  for (const entry of changed) bySession.get(entry.message.sessionId)?.push(entry);
  // Not one after another: Dexie loses its transaction after 100 awaits in a row that make no request.
  const messages = await Promise.all(
    sessions.map((session) => reconcile(db, draft, session, bySession.get(session.id) ?? [])),
  );
  const chunks = changed.flatMap((entry) => spill(entry.message));
  await Promise.all([
    db.chunks.bulkDelete(changed.flatMap((entry) => entry.spent)),
    db.chunks.bulkPut(chunks),
    db.messages.bulkPut(messages.flat()),
    saveBodies(db, streamed),
    db.sessions.bulkPut(
      sessions
        .filter((session) => JSON.stringify(session) !== before.get(session.id))
        .map((session) => ({ ...session, savedAt: draft.now })),
    ),
    draft.marks.length > 0 && saveMarks(db, draft),
  ]);
}

/** Resolves with what should be logged. Joins the caller's `transact`, if there is one. */
export function edit(db: Database, scope: Scope, now: number, change: (draft: Draft) => void): Promise<LogEntry[]> {
  return transact(db, async () => {
    const draft = await load(db, scope, now);
    const before = new Map([...draft.sessions].map(([id, session]) => [id, JSON.stringify(session)]));
    const moved = noCounts();
    for (const session of draft.sessions.values()) addCounts(moved, session.counts, -1);
    const stored = new Set([...draft.sessions.keys(), ...draft.entries.keys()]);
    change(draft);
    await heedTombstones(db, draft, stored, !!scope.revives);

    const saved = [...draft.entries.values()].filter(
      ({ changed, message }) => changed !== "no" && draft.sessions.has(message.sessionId),
    );
    const bodies = saved.filter((entry) => entry.changed === "parts");
    // Bodies go first, so that the database has work while the rows are worked out. Not those with streamed
    // text, which `summarise` may yet move into them.
    const streamed = bodies.filter(({ message }) => message.streams.length > 0);
    const whole = bodies.filter(({ message }) => message.streams.length === 0);
    await Promise.all([saveBodies(db, whole), saveRows(db, draft, saved, streamed, before)]);

    for (const session of draft.sessions.values()) addCounts(moved, session.counts, 1);
    if (!sameCounts(moved, noCounts())) {
      addCounts(moved, await readTotals(db), 1);
      await setMeta(db, "totals", moved);
    }
    return draft.logs;
  });
}

/** Changes sessions that exist, and ignores ids that do not. */
export function editSessions(
  db: Database,
  ids: Iterable<SessionId>,
  now: number,
  change: (session: Session, draft: Draft) => void,
): Promise<LogEntry[]> {
  return edit(db, { sessionIds: ids }, now, (draft) => {
    for (const session of draft.sessions.values()) change(session, draft);
  });
}

/** Brings every session into line with the present settings, one transaction each, so that it can resume. */
export async function restateAll(db: Database, now: number): Promise<void> {
  const config = await readConfig(db);
  const stale = (await db.sessions.toArray()).filter((session) => session.basis !== basisOf(session, config));
  for (const { id } of stale) await editSessions(db, [id], now, () => {});
}
