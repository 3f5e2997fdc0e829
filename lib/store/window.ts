// Reading a session from any place in it, at a cost that does not depend on its length.

import type { Position, SessionId } from "../transcript/ids";
import type { Message, StoredMessage } from "../transcript/records";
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
export function messagesFrom(db: Database, id: SessionId, at: Position | undefined, limit: number): Promise<Message[]> {
  const [first, last] = startingWith(id);
  return db.messages
    .where(BY_POSITION)
    .between(at ? indexKey(id, at) : first, last)
    .limit(limit)
    .toArray();
}

/** A session's messages from `at` on, in pages, each read in a transaction of its own. */
export async function* pagesOf(db: Database, id: SessionId, size: number, at?: Position): AsyncGenerator<Message[]> {
  for (let from = at; ; ) {
    const page = await messagesFrom(db, id, from, size + 1);
    from = page[size];
    if (page.length > 0) yield page.slice(0, size);
    if (!from) return;
  }
}

const FULL_PAGE_BYTES = 2_000_000;

/** The same with their raw records, in pages of a bounded size. */
export async function* storedPagesOf(db: Database, id: SessionId): AsyncGenerator<StoredMessage[]> {
  for await (const page of pagesOf(db, id, 200)) {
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
