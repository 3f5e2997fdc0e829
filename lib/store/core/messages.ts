// Reads messages, whether they are rows or in blocks. To change them, use `edit`.

import type { Table } from "dexie";
import { interpret, sourceOf } from "../../sources/registry";
import type { MessageKey, SessionId } from "../../transcript/ids";
import type { Chunk, FullMessage, Message, RawMessage, StoredMessage } from "../../transcript/message";
import { withStreamedText } from "../../transcript/parts";
import { decodeBody } from "../blocks/encoding";
import { blockKeysOf, locate, readMessageBlocks, readWholeBlocks } from "../blocks/read";
import { type Database, messageTables, PENDING, startingWith } from "./database";

const idsIn = (keys: MessageKey[]): string[] => keys.map(([, id]) => id);

export const keysOf = (sessionId: SessionId, ids: Iterable<string>): MessageKey[] =>
  Array.from(ids, (id) => [sessionId, id]);

/**
 * Reads in one transaction, so that no message is missed or torn while it changes or moves. Dexie keeps a transaction
 * across `await` only if the function that it is given is itself declared `async`.
 */
export const readTransaction = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", messageTables(db), async () => read());

/**
 * Like `readTransaction`, but also covers the sessions and the settings, which decide whether a message may be sent.
 */
export const readTransactionWithSettings = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", [...messageTables(db), db.sessions, db.meta], async () => read());

/** In session order. */
export const pendingIdsOf = async (db: Database, id: SessionId): Promise<string[]> =>
  idsIn(
    await db.messages
      .where(PENDING)
      .between(...startingWith(id))
      .primaryKeys(),
  );

/** Whether some of the message's streamed text is in the `chunks` table. */
export const hasChunks = ({ streams }: Message): boolean => streams.some((stream) => stream.chunks > 0);

export const chunksOf = (db: Database, { sessionId, id }: Message): Promise<Chunk[]> =>
  db.chunks
    .where(":id")
    .between(...startingWith(sessionId, id))
    .toArray();

const MIN_IDS_FOR_RANGE_READ = 20;

/**
 * Leaves out ids that have no row. If an agent's ids increase with time, a batch is mostly contiguous, and one range
 * read takes half as long as a read for each id. A row can be huge, so the keys must show that the range has no others.
 */
async function rowsById<Row>(table: Table<Row, MessageKey>, sessionId: SessionId, ids: string[]): Promise<Row[]> {
  const readEach = async (some: string[]): Promise<Row[]> =>
    some.length > 0 ? (await table.bulkGet(keysOf(sessionId, some))).filter((row) => row !== undefined) : [];
  if (ids.length < MIN_IDS_FOR_RANGE_READ) return readEach(ids);
  const [sorted, wanted] = [ids.toSorted(), new Set(ids)];
  const range = table.where(":id").between([sessionId, sorted[0]], [sessionId, sorted.at(-1)], true, true);
  const inRange = idsIn(
    await range
      .clone()
      .limit(wanted.size + 1)
      .primaryKeys(),
  );
  if (inRange.length > wanted.size) return readEach(ids);
  const isExact = inRange.length > 0 && inRange.every((id) => wanted.has(id));
  return isExact ? range.toArray() : readEach(inRange.filter((id) => wanted.has(id)));
}

/** A message as it is stored, without any text that is still streaming. */
export interface LoadedMessage {
  message: Message;
  body?: RawMessage;
}

async function loadRows(db: Database, id: SessionId, ids: string[], withBodies: boolean): Promise<LoadedMessage[]> {
  const [messages, bodies] = await Promise.all([
    rowsById(db.messages, id, ids),
    withBodies ? rowsById(db.bodies, id, ids) : [],
  ]);
  const byId = new Map(bodies.map((body) => [body.messageId, body]));
  return messages.map((message) => ({ message, body: byId.get(message.id) }));
}

/** In the order of `ids`, without those that are not stored. Call this inside a transaction. */
export async function loadMessages(
  db: Database,
  sessionId: SessionId,
  ids: string[],
  withBodies: boolean,
): Promise<LoadedMessage[]> {
  const { blocks, elsewhere } = locate(await db.blockLists.get(sessionId), ids);
  const [keys, wanted] = [blockKeysOf(sessionId, blocks), new Set(ids)];
  const [rows, messages, whole] = await Promise.all([
    loadRows(db, sessionId, elsewhere, withBodies),
    withBodies ? [] : readMessageBlocks(db, keys),
    withBodies ? readWholeBlocks(db, keys) : [],
  ]);
  const found = new Map<string, LoadedMessage>(rows.map((row) => [row.message.id, row]));
  for (const message of messages.flat()) found.set(message.id, { message });
  for (const { message, line } of whole)
    if (wanted.has(message.id)) found.set(message.id, { message, body: decodeBody(line) });
  // A row's id can have the same hash as an id in a block.
  const looked = new Set(elsewhere);
  const missed = ids.filter((id) => !found.has(id) && !looked.has(id));
  if (missed.length > 0)
    for (const row of await loadRows(db, sessionId, missed, withBodies)) found.set(row.message.id, row);
  return ids.flatMap((id) => found.get(id) ?? []);
}

/** In the order of `ids`, without those that are not stored. So too `storedMessages` and `fullMessages`. */
export const messagesById = async (db: Database, sessionId: SessionId, ids: string[]): Promise<Message[]> =>
  (await readTransaction(db, () => loadMessages(db, sessionId, ids, false))).map(({ message }) => message);

export const getMessage = async (db: Database, sessionId: SessionId, id: string): Promise<Message | undefined> =>
  (await messagesById(db, sessionId, [id]))[0];

/** With their raw records, including any text that is still streaming. */
export const storedMessages = (db: Database, sessionId: SessionId, ids: string[]): Promise<StoredMessage[]> =>
  readTransaction(db, async () => {
    const stored: StoredMessage[] = [];
    for (const { message, body: { info = null, parts = [] } = {} } of await loadMessages(db, sessionId, ids, true)) {
      const chunks = hasChunks(message) ? await chunksOf(db, message) : [];
      const { interpreter } = sourceOf(message.format);
      stored.push({ message, info, parts: withStreamedText(interpreter, parts, message.streams, chunks) });
    }
    return stored;
  });

export const fullMessages = async (db: Database, sessionId: SessionId, ids: string[]): Promise<FullMessage[]> =>
  (await storedMessages(db, sessionId, ids)).map((stored) => interpret(stored));

export const withBlocks = (db: Database, sessionId: SessionId, messages: Message[]): Promise<FullMessage[]> =>
  fullMessages(
    db,
    sessionId,
    messages.map(({ id }) => id),
  );

export function idsBySession(keys: Iterable<MessageKey>): [SessionId, string[]][] {
  const bySession = new Map<SessionId, Set<string>>();
  for (const [sessionId, id] of keys) bySession.set(sessionId, (bySession.get(sessionId) ?? new Set<string>()).add(id));
  return [...bySession].map(([sessionId, ids]) => [sessionId, [...ids]]);
}

/** For messages of many sessions. Each is at its key's index, or undefined if it is not stored. */
export async function fullMessagesAt(db: Database, keys: MessageKey[]): Promise<(FullMessage | undefined)[]> {
  const stored = await readTransaction(db, () =>
    Promise.all(idsBySession(keys).map(([sessionId, ids]) => storedMessages(db, sessionId, ids))),
  );
  const found = new Map(stored.flat().map((one) => [JSON.stringify([one.message.sessionId, one.message.id]), one]));
  return keys.map((key) => found.get(JSON.stringify(key))).map((one) => one && interpret(one));
}

const PAGE_BYTES = 2_000_000;

/** As many of the first messages as may be loaded with their bodies at once, and at least one. */
export function firstPageOf(messages: Message[]): Message[] {
  let bytes = 0;
  return messages.slice(0, messages.findIndex((message) => (bytes += message.bytes) >= PAGE_BYTES) + 1 || undefined);
}

/** The messages that have any of these `copyKey`s, except those of one session. Call this inside a transaction. */
export async function messagesWithKeys(db: Database, copyKeys: string[], except: SessionId): Promise<Message[]> {
  if (copyKeys.length === 0) return [];
  const wanted = new Set(copyKeys);
  // A cursor is quicker for the few rows, and separate requests for the many blocks.
  const [rows, ...found] = await Promise.all([
    db.messages.where("copyKey").anyOf(copyKeys).primaryKeys(),
    ...[...wanted].map((key) => db.messageBlocks.where("copyKeys").equals(key).primaryKeys()),
  ]);
  const isOther = ([sessionId]: [SessionId, string]): boolean => sessionId !== except;
  const blocks = new Map(
    found
      .flat()
      .filter(isOther)
      .map((key) => [key[1], key]),
  );
  const [ofRows, ofBlocks] = await Promise.all([
    db.messages.bulkGet(rows.filter(isOther)),
    readMessageBlocks(db, [...blocks.values()]),
  ]);
  return [...ofRows, ...ofBlocks.flat()].filter((message): message is Message => wanted.has(message?.copyKey ?? ""));
}
