// Reads a session's messages from any position, in a time that does not depend on the session's length.

import type { MessageSpan } from "../../search/model/spans";
import { wholeSessionSpan } from "../../search/model/spans";
import { byPosition, type Position, type SessionId } from "../../transcript/ids";
import type { Message, StoredMessage } from "../../transcript/message";
import { BY_POSITION, type Database, startingWith } from "./database";
import { storedMessages } from "./messages";

export const indexKey = (id: SessionId, at: Position): unknown[] => [id, at.order, at.id];

/** Newest first. With no position, from the end. */
export function messagesBefore(
  db: Database,
  id: SessionId,
  at: Position | undefined,
  limit: number,
): Promise<Message[]> {
  const [first, last] = startingWith(id);
  return db.messages
    .where(BY_POSITION)
    .between(first, at ? indexKey(id, at) : last)
    .reverse()
    .limit(limit)
    .toArray();
}

/** Oldest first, beginning with the message at that position. */
export function messagesFrom(
  db: Database,
  id: SessionId,
  at: Position | undefined,
  limit: number,
  lastOrder = Number.MAX_VALUE,
): Promise<Message[]> {
  return db.messages
    .where(BY_POSITION)
    .between(at ? indexKey(id, at) : [id], [id, lastOrder, []])
    .limit(limit)
    .toArray();
}

/**
 * The first `limit` wanted messages that `read` returns. It reads more until it has enough, or a message `isPast` the
 * range.
 */
export async function firstWanted(
  limit: number,
  read: (limit: number) => Promise<Message[]>,
  isWanted: (message: Message) => boolean,
  isPast: (message: Message) => boolean,
): Promise<Message[]> {
  for (let asked = limit; ; asked *= 2) {
    const rows = await read(asked);
    const wanted = rows.filter(isWanted);
    if (wanted.length >= limit || rows.length < asked || rows.some(isPast)) return wanted.slice(0, limit);
  }
}

const isPrompt = ({ about }: Message): boolean => about?.role === "user";

/** Newest first. */
export const lastPrompts = (db: Database, id: SessionId, limit: number): Promise<Message[]> =>
  db.messages
    .where(BY_POSITION)
    .between(...startingWith(id))
    .reverse()
    .filter(isPrompt)
    .limit(limit)
    .toArray();

/** The prompt that began the turn in which a message was written. */
export const promptBefore = (db: Database, id: SessionId, at: Position): Promise<Message | undefined> =>
  db.messages.where(BY_POSITION).between(startingWith(id)[0], indexKey(id, at)).reverse().filter(isPrompt).first();

/** Maps message ids to the id of their turn's prompt, for messages whose agent does not report what they reply to. */
export async function promptIdsOf(
  db: Database,
  id: SessionId,
  messages: readonly Message[],
): Promise<Map<string, string>> {
  const turns = new Map<string, string>();
  const withoutReplyTo = messages.filter(({ about }) => about?.role !== "user" && !about?.replyTo).sort(byPosition);
  const [first, last] = [withoutReplyTo[0], withoutReplyTo.at(-1)];
  if (!first || !last) return turns;
  const [firstPrompt, between] = await Promise.all([
    promptBefore(db, id, first),
    db.messages.where(BY_POSITION).between(indexKey(id, first), indexKey(id, last), true, true).toArray(),
  ]);
  let prompt = firstPrompt;
  for (const message of between) {
    if (isPrompt(message)) prompt = message;
    if (prompt) turns.set(message.id, prompt.id);
  }
  return turns;
}

/** Yields a session's messages from `at` on, in pages. Each page is read in its own transaction. */
export async function* pagesOf(
  db: Database,
  id: SessionId,
  size: number,
  at?: Position,
  lastOrder?: number,
): AsyncGenerator<Message[]> {
  for (let from = at; ; ) {
    const page = await messagesFrom(db, id, from, size + 1, lastOrder);
    from = page[size];
    if (page.length > 0) yield page.slice(0, size);
    if (!from) return;
  }
}

const FULL_PAGE_BYTES = 2_000_000;

/**
 * Yields a session's messages with their raw records, in pages of bounded size. By default all, or else those in a
 * range of orders.
 */
export async function* storedPagesOf(
  db: Database,
  id: SessionId,
  { from, to }: Omit<MessageSpan, "sessionId"> = wholeSessionSpan(id),
): AsyncGenerator<StoredMessage[]> {
  for await (const page of pagesOf(db, id, 200, { order: from, id: "" }, to)) {
    let ids: string[] = [];
    let bytes = 0;
    for (const message of page) {
      ids.push(message.id);
      bytes += message.bytes;
      if (bytes < FULL_PAGE_BYTES && message !== page.at(-1)) continue;
      yield storedMessages(db, id, ids);
      [ids, bytes] = [[], 0];
    }
  }
}
