// The one way in which sessions and messages change, short of being forgotten or upgraded. Whatever the caller does
// to the draft, the same transaction brings each message's state, its session's counts and the totals into line with it,
// and marks what the index has to take in.

import { noteExposure } from "../alignment/exposure";
import { basisOf, countsOf, isStale, stateOf } from "../alignment/message-state";
import { recallIn } from "../alignment/recall";
import type { LogEntry } from "../log/codes";
import { sourceOf } from "../sources/registry";
import { addCounts, noCounts, recorded, sameCounts } from "../transcript/counts";
import { type Entry, newEntry } from "../transcript/entry";
import type { MessageKey, SessionId } from "../transcript/ids";
import { type Chunk, keyOf, type Message, type Session } from "../transcript/records";
import { troubleTime } from "../transcript/run";
import type { Database } from "./database";
import { type Draft, entryKey } from "./draft/draft";
import { summarise } from "./draft/summarise";
import { keepOut, type Loaded, letIn } from "./draft/tombstone";
import { keepOrigins } from "./forks/origins";
import { chunksOf, hasChunks, keysOf, messagesById, messagesOf } from "./messages";
import { readConfig, readTotals, setMeta } from "./meta";
import { unqueue } from "./outbox";
import { watchForStale } from "./outdated";
import { saveRecalls } from "./recalls";
import { relate } from "./relate";

/** Streamed text leaves the message's row once it is this long, so each write stays small. */
const CHUNK_LENGTH = 2048;
export type Revival = "pruned" | "all";

export const revivalOf = (withDeleted = false): Revival => (withDeleted ? "all" : "pruned");

export interface Scope {
  sessionIds: Iterable<SessionId>;
  messages?: Iterable<MessageKey>;
  /** Whether the messages' bodies are needed. Their streamed text is loaded too, except for `appendOnly`. */
  bodies?: boolean;
  /** By `entryKey`. */
  appendOnly?: ReadonlySet<string>;
  /** For rows of a file or a backup. What was pruned comes back, and what the user deleted only if they ask for "all". */
  revives?: Revival;
}

/** One session, and these of its messages. */
export const within = (sessionId: SessionId, messageIds: Iterable<string>): Scope => ({
  sessionIds: [sessionId],
  messages: keysOf(sessionId, messageIds),
});

export function transact<T>(db: Database, work: () => Promise<T>): Promise<T> {
  const tables = [
    db.sessions,
    db.messages,
    db.bodies,
    db.chunks,
    db.incidents,
    db.meta,
    db.outbox,
    db.links,
    db.commits,
    db.tombstones,
    db.recalls,
    db.tallies,
    db.copies,
    db.stale,
    db.cursors,
  ];
  return db.transaction("rw", tables, work);
}

async function loadMessages(db: Database, keys: Iterable<MessageKey>): Promise<Message[]> {
  const bySession = new Map<SessionId, Set<string>>();
  for (const [sessionId, id] of keys) bySession.set(sessionId, (bySession.get(sessionId) ?? new Set<string>()).add(id));
  return (await Promise.all([...bySession].map(([sessionId, ids]) => messagesById(db, sessionId, [...ids])))).flat();
}

async function load(db: Database, scope: Scope, now: number): Promise<Draft> {
  const [config, sessions, messages] = await Promise.all([
    readConfig(db),
    db.sessions.bulkGet([...new Set(scope.sessionIds)]),
    loadMessages(db, scope.messages ?? []),
  ]);
  const bodies = scope.bodies ? await db.bodies.bulkGet(messages.map(keyOf)) : [];
  const entries = new Map<string, Entry>();
  for (const [i, message] of messages.entries()) {
    const key = entryKey(message.sessionId, message.id);
    const needsText = scope.bodies && !scope.appendOnly?.has(key) && hasChunks(message);
    const chunks = needsText ? await chunksOf(db, message) : [];
    entries.set(key, newEntry(message, sourceOf(message.format).interpreter, bodies[i], chunks));
  }
  const known = sessions.filter((session) => session !== undefined);
  return {
    now,
    config,
    sessions: new Map(known.map((session) => [session.id, session])),
    entries,
    incidents: [],
    recalls: [],
    logs: [],
    leftOut: new Map(),
  };
}

/** Only what is new in the draft can be something that was removed. */
async function heedTombstones(db: Database, draft: Draft, loaded: Loaded, revives?: Revival): Promise<void> {
  const grown = new Set(
    [...draft.entries.values()].flatMap((entry) => (loaded.entries.has(entry) ? [] : entry.message.sessionId)),
  );
  const doubtful = [...draft.sessions.values()].filter(
    ({ id, forgotten }) => !loaded.sessions.has(id) || (forgotten !== undefined && grown.has(id)),
  );
  for (const tombstone of await db.tombstones.bulkGet(doubtful.map(({ id }) => id))) {
    if (!tombstone) continue;
    const isRevived = revives === "all" || (revives && tombstone.pruned);
    const next = isRevived ? letIn(draft, tombstone) : keepOut(draft, tombstone, loaded, !!revives);
    if (next.messageIds.length !== tombstone.messageIds.length) await db.tombstones.put(next);
    const returned = loaded.sessions.has(tombstone.id) ? undefined : draft.sessions.get(tombstone.id);
    if (returned) await keepOrigins(db, draft, returned, tombstone);
  }
}

/** Returns whether the message's state or share of the counts changed. */
function restate(draft: Draft, session: Session, message: Message): boolean {
  const before = message.counted;
  message.state = stateOf(message, session, draft.config);
  const pending = message.state === "pending";
  message.pendingAt = pending ? message.created : undefined;
  message.pendingOrder = pending ? message.order : undefined;
  message.counted = countsOf(message, session, draft.config);
  if (before) addCounts(session.counts, before, -1);
  addCounts(session.counts, message.counted, 1);
  return !before || !sameCounts(before, message.counted);
}

/** Returns the messages to write. */
async function reconcile(db: Database, draft: Draft, session: Session, changed: Entry[]): Promise<Message[]> {
  for (const entry of changed.filter(({ changed: what }) => what === "body")) {
    const recall = recallIn({ message: entry.message, blocks: summarise(entry, session) }, session);
    if (recall) draft.recalls.push(recall);
  }
  await relate(db, draft, session, changed);
  const basis = basisOf(session, draft.config);
  const hasMoved = basis !== session.basis && recorded(session.counts) > 0;
  const others = hasMoved ? await messagesOf(db, session.id) : [];
  // What was queued may now belong to another server, or behind messages that have become pending.
  if (hasMoved && (await unqueue(db, session.id)))
    session.wish = { reason: "settings changed", at: draft.now, patient: false };
  session.basis = basis;
  session.troubledAt = troubleTime(session);
  const rows = changed.map((entry) => entry.message);
  for (const row of rows) {
    row.version++;
    restate(draft, session, row);
  }
  if (draft.incidents.length > 0 || changed.some((entry) => entry.changed === "body")) session.savedAt = draft.now;
  const ids = new Set(rows.map((row) => row.id));
  const restated = others.filter((other) => !ids.has(other.id) && restate(draft, session, other));
  const written = changed.filter(({ changed: what, message }) => what === "body" && message.state === "pending");
  for (const { quietSince = draft.now } of written)
    session.unflushedAt = Math.max(session.unflushedAt ?? 0, quietSince);
  if (restated.some((message) => message.state === "pending")) session.unflushedAt = draft.now;
  if (session.counts.pending === 0) delete session.unflushedAt;
  noteExposure(session, [...rows, ...others], draft.config);
  return [...rows, ...restated];
}

function spill({ sessionId, id, streams }: Message): Chunk[] {
  return streams.flatMap((stream) => {
    if (stream.tail.length < CHUNK_LENGTH) return [];
    const chunk = { sessionId, messageId: id, partId: stream.partId, n: stream.chunks++, text: stream.tail };
    stream.tail = "";
    return chunk;
  });
}

async function saveIncidents(db: Database, { incidents }: Draft): Promise<void> {
  const ids = [...new Set(incidents.map((incident) => incident.id))];
  const stored = await db.incidents.bulkGet(ids);
  const byId = new Map(ids.map((id, i) => [id, stored[i]]));
  for (const { id, update } of incidents) byId.set(id, update(byId.get(id)));
  await db.incidents.bulkPut([...byId.values()].filter((incident) => incident !== undefined));
}

const saveBodies = (db: Database, entries: Entry[]): Promise<unknown> =>
  db.bodies.bulkPut(
    entries.map(({ message, info, parts }) => ({ sessionId: message.sessionId, messageId: message.id, info, parts })),
  );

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
    draft.incidents.length > 0 && saveIncidents(db, draft),
    draft.recalls.length > 0 && saveRecalls(db, draft.recalls),
  ]);
}

/** Resolves with what should be logged. Joins the caller's `transact`, if there is one. */
export function edit(db: Database, scope: Scope, now: number, change: (draft: Draft) => void): Promise<LogEntry[]> {
  return transact(db, async () => {
    const draft = await load(db, scope, now);
    const before = new Map([...draft.sessions].map(([id, session]) => [id, JSON.stringify(session)]));
    const moved = noCounts();
    for (const session of draft.sessions.values()) addCounts(moved, session.counts, -1);
    const loaded = { sessions: new Set(draft.sessions.keys()), entries: new Set(draft.entries.values()) };
    const markWhatChanged = watchForStale(db, draft);
    change(draft);
    await heedTombstones(db, draft, loaded, scope.revives);

    const saved = [...draft.entries.values()].filter(
      ({ changed, message }) => changed !== "no" && draft.sessions.has(message.sessionId),
    );
    const bodies = saved.filter((entry) => entry.changed === "body");
    // Bodies go first, so that the database has work while the rows are worked out. Not those with streamed
    // text, which `summarise` may yet move into them.
    const streamed = bodies.filter(({ message }) => message.streams.length > 0);
    const whole = bodies.filter(({ message }) => message.streams.length === 0);
    await Promise.all([saveBodies(db, whole), saveRows(db, draft, saved, streamed, before)]);
    await markWhatChanged();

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
  const stale = (await db.sessions.toArray()).filter((session) => isStale(session, config));
  for (const { id } of stale) await editSessions(db, [id], now, () => {});
}

/** Resolves with the session, in line with the present settings. */
export async function restateIfStale(db: Database, id: SessionId, now: number): Promise<Session | undefined> {
  const [session, config] = await Promise.all([db.sessions.get(id), readConfig(db)]);
  if (!session || !isStale(session, config)) return session;
  await editSessions(db, [id], now, () => {});
  return db.sessions.get(id);
}
