// Reads a session's messages from any position, in a time that does not depend on the session's length.

import type { MessageSpan } from "../../search/model/spans";
import { wholeSessionSpan } from "../../search/model/spans";
import { byPosition, type Position, type SessionId } from "../../transcript/ids";
import type { Message, StoredMessage } from "../../transcript/message";
import { blockKeysOf, blocksInRange, readMessageBlocks } from "../blocks/read";
import { BY_POSITION, type Database } from "./database";
import { firstPageOf, readTransaction, storedMessages } from "./messages";

interface MessageRange {
  /** Included. `before` is not. */
  from?: Position;
  before?: Position;
  lastOrder?: number;
  limit?: number;
  newestFirst?: boolean;
}

/** Only the messages that are rows. */
export function rowsInRange(db: Database, id: SessionId, range: MessageRange): Promise<Message[]> {
  const { from, before, lastOrder = Number.MAX_VALUE, limit = Number.POSITIVE_INFINITY } = range;
  const rows = db.messages
    .where(BY_POSITION)
    .between(from ? [id, from.order, from.id] : [id], before ? [id, before.order, before.id] : [id, lastOrder, []]);
  return (range.newestFirst ? rows.reverse() : rows).limit(limit).toArray();
}

function messagesInRange(db: Database, id: SessionId, range: MessageRange): Promise<Message[]> {
  const { from, before, lastOrder = Number.MAX_VALUE, limit = Number.POSITIVE_INFINITY, newestFirst = false } = range;
  const isInRange = (message: Message): boolean =>
    (!from || byPosition(message, from) >= 0) &&
    (before ? byPosition(message, before) < 0 : message.order <= lastOrder);
  return readTransaction(db, async () => {
    const [rows, list] = await Promise.all([rowsInRange(db, id, range), db.blockLists.get(id)]);
    // If the rows fill the limit, no message beyond them is needed.
    const farthest = rows[limit - 1]?.order;
    const [low, high] = [from?.order ?? -Number.MAX_VALUE, before?.order ?? lastOrder];
    const orders: [number, number] = newestFirst ? [farthest ?? low, high] : [low, farthest ?? high];
    const blocks = blocksInRange(list?.blocks ?? [], orders, limit, newestFirst);
    if (blocks.length === 0) return rows;
    const inBlocks = (await readMessageBlocks(db, blockKeysOf(id, blocks))).flat().filter(isInRange);
    const messages = [...inBlocks, ...rows].sort(byPosition);
    return (newestFirst ? messages.reverse() : messages).slice(0, limit);
  });
}

/** In session order. */
export const messagesOf = (db: Database, id: SessionId): Promise<Message[]> => messagesInRange(db, id, {});

export const messageIdsOf = async (db: Database, id: SessionId): Promise<string[]> =>
  (await messagesOf(db, id)).map((message) => message.id);

/** Newest first. With no position, from the end. */
export const messagesBefore = (
  db: Database,
  id: SessionId,
  before: Position | undefined,
  limit: number,
): Promise<Message[]> => messagesInRange(db, id, { before, limit, newestFirst: true });

/** Oldest first, beginning with the message at that position. */
export const messagesFrom = (
  db: Database,
  id: SessionId,
  from: Position | undefined,
  limit?: number,
  lastOrder?: number,
): Promise<Message[]> => messagesInRange(db, id, { from, limit, lastOrder });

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
export const lastPrompts = (db: Database, id: SessionId, limit: number, before?: Position): Promise<Message[]> =>
  firstWanted(
    limit,
    (asked) => messagesBefore(db, id, before, asked),
    isPrompt,
    () => false,
  );

/** The prompt that began the turn in which a message was written. */
export const promptBefore = async (db: Database, id: SessionId, at: Position): Promise<Message | undefined> =>
  (await lastPrompts(db, id, 1, at))[0];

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
    messagesFrom(db, id, first, undefined, last.order),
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
    while (page.length > 0) {
      const ids = page.splice(0, firstPageOf(page).length).map((message) => message.id);
      yield storedMessages(db, id, ids);
    }
  }
}
