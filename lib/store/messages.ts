import type { SessionId } from "../transcript/ids";
import { withStreamedText } from "../transcript/parts";
import type { Body, Chunk, Mark, Message, Part } from "../transcript/records";
import { BY_POSITION, type Database, PENDING, startingWith } from "./database";

export interface FullMessage {
  message: Message;
  parts: Part[];
}

export const messagesOf = (db: Database, id: SessionId): Promise<Message[]> =>
  db.messages
    .where(BY_POSITION)
    .between(...startingWith(id))
    .toArray();

export const messageIdsOf = (db: Database, id: SessionId): Promise<string[]> =>
  db.messages
    .where(BY_POSITION)
    .between(...startingWith(id))
    .primaryKeys();

export const pendingIdsOf = (db: Database, id: SessionId): Promise<string[]> =>
  db.messages
    .where(PENDING)
    .between(...startingWith(id))
    .primaryKeys();

export const chunksOf = (db: Database, messageId: string): Promise<Chunk[]> =>
  db.chunks
    .where(":id")
    .between(...startingWith(messageId))
    .toArray();

export const unfinishedMessages = (db: Database): Promise<Message[]> =>
  db.messages.where("unfinished").equals(1).toArray();

const FEW = 20;

/**
 * In the order of `ids`, less those that are not stored. Ids follow time, so a batch mostly lies side by side,
 * and one read of its range costs half of a read for each.
 */
export async function messagesById(db: Database, ids: string[]): Promise<Message[]> {
  if (ids.length < FEW) return (await db.messages.bulkGet(ids)).filter((message) => message !== undefined);
  const sorted = ids.toSorted();
  const run = await db.messages.where(":id").between(sorted[0], sorted.at(-1), true, true).limit(ids.length).toArray();
  // Other messages in the range can fill the read before it has reached all of ours.
  const cutAt = run[ids.length - 1]?.id;
  const beyond = cutAt === undefined ? [] : sorted.filter((id) => id > cutAt);
  const rest = beyond.length > 0 ? await db.messages.bulkGet(beyond) : [];
  const byId = new Map([...run, ...rest].map((message) => [message?.id, message]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** In the order of `ids`. A body can be huge, so its range is read only if the keys show that it holds no other. */
async function bodiesOf(db: Database, ids: string[]): Promise<(Body | undefined)[]> {
  if (ids.length < FEW) return db.bodies.bulkGet(ids);
  const sorted = ids.toSorted();
  const range = db.bodies.where(":id").between(sorted[0], sorted.at(-1), true, true).limit(ids.length);
  if ((await range.primaryKeys()).join() !== sorted.join()) return db.bodies.bulkGet(ids);
  const byId = new Map((await range.toArray()).map((body) => [body.messageId, body]));
  return ids.map((id) => byId.get(id));
}

/** Adds each message's parts, with any text that is still streaming. */
export async function withParts(db: Database, messages: Message[]): Promise<FullMessage[]> {
  const bodies = await bodiesOf(
    db,
    messages.map((message) => message.id),
  );
  const full: FullMessage[] = [];
  for (const [i, message] of messages.entries()) {
    const chunks = message.streams.some((stream) => stream.chunks > 0) ? await chunksOf(db, message.id) : [];
    full.push({ message, parts: withStreamedText(bodies[i]?.parts ?? [], message.streams, chunks) });
  }
  return full;
}

/** Reads in one transaction, so that a message's row, parts and streamed text belong together. */
export const consistently = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", db.messages, db.bodies, db.chunks, read);

/** Leaves out ids that are not stored. */
export function fullMessages(db: Database, ids: string[]): Promise<FullMessage[]> {
  return consistently(db, async () => withParts(db, await messagesById(db, ids)));
}

export const marksOfAll = (db: Database, ids: SessionId[]): Promise<Mark[]> =>
  db.marks.where("sessionId").anyOf(ids).toArray();

export const marksOf = (db: Database, id: SessionId): Promise<Mark[]> =>
  db.marks.where("sessionId").equals(id).sortBy("at");

export async function getMessage(db: Database, sessionId: SessionId, id: string): Promise<Message | undefined> {
  const message = await db.messages.get(id);
  return message?.sessionId === sessionId ? message : undefined;
}

/** As `consistently`, with the sessions and the settings that decide what becomes of the messages. */
export const consistentlyWithRules = <T>(db: Database, read: () => Promise<T>): Promise<T> =>
  db.transaction("r", [db.messages, db.bodies, db.chunks, db.sessions, db.meta], read);
