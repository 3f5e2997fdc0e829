// Reads messages. To change them, use `edit`.

import type { Collection, Table } from "dexie";
import { interpret, sourceOf } from "../../sources/registry";
import type { MessageKey, SessionId } from "../../transcript/ids";
import type { Chunk, FullMessage, Message, MessageBody, StoredMessage } from "../../transcript/message";
import { withStreamedText } from "../../transcript/parts";
import { BY_POSITION, type Database, PENDING, startingWith } from "./database";

export const idsIn = (keys: MessageKey[]): string[] => keys.map(([, id]) => id);

export const keysOf = (sessionId: SessionId, ids: Iterable<string>): MessageKey[] =>
  Array.from(ids, (id) => [sessionId, id]);

export const getMessage = (db: Database, sessionId: SessionId, id: string): Promise<Message | undefined> =>
  db.messages.get([sessionId, id]);

/** In session order, like the next two functions. */
export const messagesOf = (db: Database, id: SessionId): Promise<Message[]> =>
  db.messages
    .where(BY_POSITION)
    .between(...startingWith(id))
    .toArray();

export const messageIdsOf = async (db: Database, id: SessionId): Promise<string[]> =>
  idsIn(
    await db.messages
      .where(BY_POSITION)
      .between(...startingWith(id))
      .primaryKeys(),
  );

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

/** The rows from the first to the last of the `sorted` ids, limited to as many rows as there are ids. */
export const rangeOver = <Row>(
  table: Table<Row, MessageKey>,
  sessionId: SessionId,
  sorted: string[],
): Collection<Row, MessageKey> =>
  table
    .where(":id")
    .between([sessionId, sorted[0]], [sessionId, sorted.at(-1)], true, true)
    .limit(sorted.length);

/**
 * Returns the stored messages in the order of `ids`. If an agent's ids increase with time, a batch is mostly
 * contiguous, and one range read takes half as long as a read for each id.
 */
export async function messagesById(db: Database, sessionId: SessionId, ids: string[]): Promise<Message[]> {
  if (ids.length < MIN_IDS_FOR_RANGE_READ)
    return (await db.messages.bulkGet(keysOf(sessionId, ids))).filter((message) => message !== undefined);
  const sorted = ids.toSorted();
  const run = await rangeOver(db.messages, sessionId, sorted).toArray();
  // Other messages in the range can use up the limit before the read reaches all of the wanted ids.
  const cutAt = run[ids.length - 1]?.id;
  const beyond = cutAt === undefined ? [] : sorted.filter((id) => id > cutAt);
  const rest = beyond.length > 0 ? await db.messages.bulkGet(keysOf(sessionId, beyond)) : [];
  const found = new Map([...run, ...rest].map((message) => [message?.id, message]));
  return ids.flatMap((id) => found.get(id) ?? []);
}

/** In the order of `ids`. A body can be huge, so the range is read only if its keys show that it contains no others. */
async function bodiesOf(db: Database, sessionId: SessionId, ids: string[]): Promise<(MessageBody | undefined)[]> {
  if (ids.length < MIN_IDS_FOR_RANGE_READ) return db.bodies.bulkGet(keysOf(sessionId, ids));
  const sorted = ids.toSorted();
  const range = rangeOver(db.bodies, sessionId, sorted);
  const idsInRange = idsIn(await range.primaryKeys());
  if (sorted.some((id, i) => id !== idsInRange[i])) return db.bodies.bulkGet(keysOf(sessionId, ids));
  const found = new Map((await range.toArray()).map((body) => [body.messageId, body]));
  return ids.map((id) => found.get(id));
}

/** Adds its raw record to each message, including any text that is still streaming. */
async function joinBodies(
  db: Database,
  messages: Message[],
  bodies: (MessageBody | undefined)[],
): Promise<StoredMessage[]> {
  const stored: StoredMessage[] = [];
  for (const [i, message] of messages.entries()) {
    const { info = null, parts = [] } = bodies[i] ?? {};
    const chunks = hasChunks(message) ? await chunksOf(db, message) : [];
    const { interpreter } = sourceOf(message.format);
    stored.push({ message, info, parts: withStreamedText(interpreter, parts, message.streams, chunks) });
  }
  return stored;
}

async function withBodies(db: Database, sessionId: SessionId, messages: Message[]): Promise<StoredMessage[]> {
  const ids = messages.map((message) => message.id);
  return joinBodies(db, messages, await bodiesOf(db, sessionId, ids));
}

export const withBlocks = async (db: Database, sessionId: SessionId, messages: Message[]): Promise<FullMessage[]> =>
  (await withBodies(db, sessionId, messages)).map((stored) => interpret(stored));

/** Reads in one transaction, so that a message's row, body and streamed text are consistent. */
export const readTransaction = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", db.messages, db.bodies, db.chunks, read);

/**
 * Like `readTransaction`, but also covers the sessions and the settings, which decide whether a message may be sent.
 */
export const readTransactionWithSettings = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", [db.messages, db.bodies, db.chunks, db.sessions, db.meta], read);

/** Leaves out ids that are not stored. */
export const storedMessages = (db: Database, sessionId: SessionId, ids: string[]): Promise<StoredMessage[]> =>
  readTransaction(db, async () => withBodies(db, sessionId, await messagesById(db, sessionId, ids)));

export const fullMessages = async (db: Database, sessionId: SessionId, ids: string[]): Promise<FullMessage[]> =>
  (await storedMessages(db, sessionId, ids)).map((stored) => interpret(stored));

/** For a few messages of many sessions. Each is at its key's index, or undefined if it is not stored. */
export async function fullMessagesAt(db: Database, keys: MessageKey[]): Promise<(FullMessage | undefined)[]> {
  const stored = await readTransaction(db, async () => {
    const [messages, bodies] = await Promise.all([db.messages.bulkGet(keys), db.bodies.bulkGet(keys)]);
    return Promise.all(messages.map(async (message, i) => (message ? joinBodies(db, [message], [bodies[i]]) : [])));
  });
  return stored.map(([one]) => one && interpret(one));
}
