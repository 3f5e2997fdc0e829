// All changes to sessions and messages go through `edit`, except removal and migrations. After the caller has changed
// the draft, the same transaction updates each message's state, the session's counts and the totals, and marks the
// changed messages for the indexer.

import { noteExposure } from "../../delivery/model/exposure";
import { countsOf, needsStateUpdate, stateHashOf, stateOf } from "../../delivery/model/message-state";
import type { LogEntry } from "../../log/codes";
import { recallIn } from "../../memories/model/recall";
import { sourceOf } from "../../sources/registry";
import { addCounts, recordedCount, sameCounts, zeroCounts } from "../../transcript/counts";
import { type DraftEntry, newDraftEntry } from "../../transcript/draft-entry";
import type { MessageKey, SessionId } from "../../transcript/ids";
import type { Chunk, Message } from "../../transcript/message";
import { latestProblemTime } from "../../transcript/run";
import type { Session } from "../../transcript/session";
import { clockOf, type MessageWrite, writeMessages } from "../blocks/write";
import { type Database, messageTables } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { chunksOf, hasChunks, idsBySession, keysOf, loadMessages } from "../core/messages";
import { readConfig, readTotals, setMeta } from "../core/meta";
import { unqueue } from "../delivery/outbox";
import { restoreOrigins } from "../forks/origins";
import { saveRecalls } from "../memories/recalls";
import { applyTombstone, type LoadedRows, reviveFromTombstone } from "./apply-tombstone";
import { type Draft, entryKey } from "./draft";
import { watchForStale } from "./mark-stale";
import { deriveMessageFields } from "./message-fields";
import { deriveFromOtherRows } from "./session-fields";

/** Streamed text moves from the message's row to the `chunks` table at this length, so that each write stays small. */
const CHUNK_LENGTH = 2048;
export type RestoreLevel = "pruned" | "all";

export const restoreLevelOf = (withDeleted = false): RestoreLevel => (withDeleted ? "all" : "pruned");

export interface EditScope {
  sessionIds: Iterable<SessionId>;
  messages?: Iterable<MessageKey>;
  /** Whether to load the messages' bodies. Their streamed text is loaded too, except for those in `appendOnly`. */
  bodies?: boolean;
  /** The `entryKey` of each message to which the edit only appends streamed text. */
  appendOnly?: ReadonlySet<string>;
  /** For imports and restores: which removed messages may return. "all" includes those that the user deleted. */
  restores?: RestoreLevel;
}

/** The scope of one session and some of its messages. */
export const scopeOf = (sessionId: SessionId, messageIds: Iterable<string>): EditScope => ({
  sessionIds: [sessionId],
  messages: keysOf(sessionId, messageIds),
});

export function editTransaction<T>(db: Database, work: () => Promise<T>): Promise<T> {
  const tables = [
    db.sessions,
    ...messageTables(db),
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
    db.backupQueue,
  ];
  return db.transaction("rw", tables, work);
}

async function load(db: Database, scope: EditScope, now: number): Promise<Draft> {
  const [config, sessions, ...loaded] = await Promise.all([
    readConfig(db),
    db.sessions.bulkGet([...new Set(scope.sessionIds)]),
    ...idsBySession(scope.messages ?? []).map(([id, ids]) => loadMessages(db, id, ids, !!scope.bodies)),
  ]);
  const entries = new Map<string, DraftEntry>();
  for (const { message, body } of loaded.flat()) {
    const key = entryKey(message.sessionId, message.id);
    const needsText = scope.bodies && !scope.appendOnly?.has(key) && hasChunks(message);
    const chunks = needsText ? await chunksOf(db, message) : [];
    entries.set(key, newDraftEntry(message, sourceOf(message.format).interpreter, body, chunks));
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
    skippedAsDeleted: new Map(),
  };
}

/** Only sessions and messages that the edit added are checked against tombstones. */
async function applyTombstones(db: Database, draft: Draft, loaded: LoadedRows, restores?: RestoreLevel): Promise<void> {
  const grown = new Set(
    [...draft.entries.values()].flatMap((entry) => (loaded.entries.has(entry) ? [] : entry.message.sessionId)),
  );
  const mayHaveTombstone = [...draft.sessions.values()].filter(
    ({ id, forgotten }) => !loaded.sessions.has(id) || (forgotten !== undefined && grown.has(id)),
  );
  for (const tombstone of await db.tombstones.bulkGet(mayHaveTombstone.map(({ id }) => id))) {
    if (!tombstone) continue;
    const isRestored = restores === "all" || (restores && tombstone.pruned);
    const next = isRestored
      ? reviveFromTombstone(draft, tombstone)
      : applyTombstone(draft, tombstone, loaded, !!restores);
    if (next.messageIds.length !== tombstone.messageIds.length) await db.tombstones.put(next);
    const returned = loaded.sessions.has(tombstone.id) ? undefined : draft.sessions.get(tombstone.id);
    if (returned) await restoreOrigins(db, draft, returned, tombstone);
  }
}

/** Returns whether the message's state, or its contribution to the counts, changed. */
function updateMessageState(draft: Draft, session: Session, message: Message): boolean {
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

/** Updates everything that is derived from the changed entries of one session. Returns the message rows to write. */
async function reconcile(db: Database, draft: Draft, session: Session, changed: DraftEntry[]): Promise<Message[]> {
  for (const entry of changed.filter(({ changed: what }) => what === "body")) {
    const recall = recallIn({ message: entry.message, blocks: deriveMessageFields(entry, session) }, session);
    if (recall) draft.recalls.push(recall);
  }
  await deriveFromOtherRows(db, draft, session, changed);
  const stateHash = stateHashOf(session, draft.config);
  const hasNewStateHash = stateHash !== session.basis && recordedCount(session.counts) > 0;
  const others = hasNewStateHash ? await messagesOf(db, session.id) : [];
  // Queued messages may now belong to another server, or behind messages that have just become pending.
  if (hasNewStateHash && (await unqueue(db, session.id)))
    session.wish = { reason: "settings changed", at: draft.now, patient: false };
  session.basis = stateHash;
  session.troubledAt = latestProblemTime(session);
  const rows = changed.map((entry) => entry.message);
  for (const row of rows) {
    row.version++;
    updateMessageState(draft, session, row);
  }
  if (draft.incidents.length > 0 || changed.some((entry) => entry.changed === "body")) session.savedAt = draft.now;
  const ids = new Set(rows.map((row) => row.id));
  const withNewState = others.filter((other) => !ids.has(other.id) && updateMessageState(draft, session, other));
  const written = changed.filter(({ changed: what, message }) => what === "body" && message.state === "pending");
  for (const { quietSince = draft.now } of written)
    session.unflushedAt = Math.max(session.unflushedAt ?? 0, quietSince);
  if (withNewState.some((message) => message.state === "pending")) session.unflushedAt = draft.now;
  if (session.counts.pending === 0) delete session.unflushedAt;
  noteExposure(session, [...rows, ...others], draft.config);
  return [...rows, ...withNewState];
}

function moveTailsToChunks({ sessionId, id, streams }: Message): Chunk[] {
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

/** Reconciles and writes the changed entries. `before` has each session's JSON as it was loaded. */
async function save(db: Database, draft: Draft, loaded: LoadedRows, before: Map<SessionId, string>): Promise<void> {
  const changed = [...draft.entries.values()].filter(
    ({ changed: what, message }) => what !== "no" && draft.sessions.has(message.sessionId),
  );
  const sessions = [...draft.sessions.values()];
  const bySession = new Map<SessionId, DraftEntry[]>(sessions.map(({ id }) => [id, []]));
  for (const entry of changed) bySession.get(entry.message.sessionId)?.push(entry);
  // In parallel, because Dexie loses its transaction after 100 consecutive awaits that make no database request.
  const messages = await Promise.all(
    sessions.map((session) => reconcile(db, draft, session, bySession.get(session.id) ?? [])),
  );
  const chunks = changed.flatMap((entry) => moveTailsToChunks(entry.message));
  const entries = new Map(changed.map((entry) => [entry.message, entry]));
  function writeOf(message: Message): MessageWrite {
    const entry = entries.get(message);
    return entry?.changed === "body" ? { message, body: entry, isNew: !loaded.entries.has(entry) } : { message };
  }
  const clock = clockOf(draft.config, draft.now);
  await Promise.all([
    db.chunks.bulkDelete(changed.flatMap((entry) => entry.obsoleteChunks)),
    db.chunks.bulkPut(chunks),
    ...sessions.map(
      ({ id }, i) =>
        !!messages[i]?.length && writeMessages(db, { sessionId: id, puts: messages[i].map(writeOf) }, clock),
    ),
    db.sessions.bulkPut(
      sessions
        .filter((session) => JSON.stringify(session) !== before.get(session.id))
        .map((session) => ({ ...session, savedAt: draft.now })),
    ),
    draft.incidents.length > 0 && saveIncidents(db, draft),
    draft.recalls.length > 0 && saveRecalls(db, draft.recalls),
  ]);
}

/**
 * Loads the scope, applies `change` and saves the result. Resolves with the entries to log. Joins an enclosing
 * `editTransaction`.
 */
export function edit(db: Database, scope: EditScope, now: number, change: (draft: Draft) => void): Promise<LogEntry[]> {
  return editTransaction(db, async () => {
    const draft = await load(db, scope, now);
    const before = new Map([...draft.sessions].map(([id, session]) => [id, JSON.stringify(session)]));
    const totalsChange = zeroCounts();
    for (const session of draft.sessions.values()) addCounts(totalsChange, session.counts, -1);
    const loaded = { sessions: new Set(draft.sessions.keys()), entries: new Set(draft.entries.values()) };
    const markWhatChanged = watchForStale(db, draft);
    change(draft);
    await applyTombstones(db, draft, loaded, scope.restores);

    await save(db, draft, loaded, before);
    await markWhatChanged();

    for (const session of draft.sessions.values()) addCounts(totalsChange, session.counts, 1);
    if (!sameCounts(totalsChange, zeroCounts())) {
      addCounts(totalsChange, await readTotals(db), 1);
      await setMeta(db, "totals", totalsChange);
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

/** Updates one session's message states for the current settings if necessary, and resolves with the session. */
export async function updateStatesIfNeeded(db: Database, id: SessionId, now: number): Promise<Session | undefined> {
  const [session, config] = await Promise.all([db.sessions.get(id), readConfig(db)]);
  if (!session || !needsStateUpdate(session, config)) return session;
  await editSessions(db, [id], now, () => {});
  return db.sessions.get(id);
}
