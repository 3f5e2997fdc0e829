// Stores and removes one session's messages, as rows or in blocks. Call these inside a transaction.

import type { Config } from "../../settings/settings";
import { byPosition, type SessionId } from "../../transcript/ids";
import type { Message, RawMessage } from "../../transcript/message";
import { type Database, startingWith } from "../core/database";
import { keysOf } from "../core/messages";
import { decodeBody, type EncodedMessage, encodeBody, newBlock, toMessageBlock } from "./encoding";
import { blockKeysOf, locate, readMessageBlocks, readWholeBlocks } from "./read";
import type { BlockList } from "./rows";

/** Reading one message inflates its whole block. Larger blocks would compress only a few per cent better. */
const BLOCK = { bytes: 96_000, messages: 100 };

export interface MessageWrite {
  message: Message;
  /** Absent if it has not changed. */
  body?: RawMessage;
  /** The message is not stored yet. */
  isNew?: boolean;
}

export interface SessionWrites {
  sessionId: SessionId;
  puts?: MessageWrite[];
  removedIds?: string[];
}

/** A message has settled once it has not changed for `restMs`. */
export interface Clock {
  now: number;
  restMs: number;
}

export const clockOf = ({ settings }: Config, now: number): Clock => ({ now, restMs: settings.delays.interruptedMs });

/** A message that is found through an index, or is still being written, needs a row of its own. */
export const needsRow = ({ state, unfinished, streams }: Message): boolean =>
  state === "pending" || !!unfinished || streams.length > 0;

export const isSettled = (message: Message, { now, restMs }: Clock): boolean =>
  !needsRow(message) && message.changedAt + restMs <= now;

export const blockListOf = async (db: Database, sessionId: SessionId): Promise<BlockList> =>
  (await db.blockLists.get(sessionId)) ?? { sessionId, blocks: [] };

function splitIntoBlocks(encoded: EncodedMessage[]): EncodedMessage[][] {
  const blocks: EncodedMessage[][] = [];
  let bytes = 0;
  for (const one of encoded.toSorted((a, b) => byPosition(a.message, b.message))) {
    const last = blocks.at(-1);
    bytes += one.line.length;
    if (last && last.length < BLOCK.messages && bytes <= BLOCK.bytes) last.push(one);
    else {
      blocks.push([one]);
      bytes = one.line.length;
    }
  }
  return blocks;
}

/** Writes new blocks, and adds them to `list`, which the caller must store. */
export function addBlocks(db: Database, list: BlockList, encoded: EncodedMessage[]): Promise<unknown> {
  const blocks = splitIntoBlocks(encoded).map((some) => newBlock(list.sessionId, some));
  list.blocks = [...list.blocks, ...blocks.map(({ summary }) => summary)];
  return Promise.all([
    db.messageBlocks.bulkPut(blocks.map(({ messages }) => messages)),
    db.bodyBlocks.bulkPut(blocks.map(({ bodies }) => bodies)),
  ]);
}

export const deleteRows = (db: Database, sessionId: SessionId, ids: string[]): Promise<unknown> =>
  Promise.all([db.messages, db.bodies].map((table) => table.bulkDelete(keysOf(sessionId, ids))));

function putRows(db: Database, writes: MessageWrite[]): Promise<unknown> {
  const bodies = writes.flatMap(({ message: { sessionId, id }, body }) =>
    body ? { sessionId, messageId: id, info: body.info, parts: body.parts } : [],
  );
  return Promise.all([db.messages.bulkPut(writes.map(({ message }) => message)), db.bodies.bulkPut(bodies)]);
}

/**
 * Applies the `writes` that concern messages in blocks, and takes those off the map. Null stands for a removal. A block
 * is deleted if its bodies or their order change. Resolves with the messages of such blocks, as they now are.
 */
async function changeBlocks(
  db: Database,
  list: BlockList,
  writes: Map<string, MessageWrite | null>,
): Promise<EncodedMessage[]> {
  const { sessionId } = list;
  const { blocks } = locate(list, [...writes.keys()]);
  if (blocks.length === 0) return [];
  const stored = await readMessageBlocks(db, blockKeysOf(sessionId, blocks));
  function keepsItsPlace({ id, order }: Message): boolean {
    const write = writes.get(id);
    return write === undefined || (!!write && !write.body && !needsRow(write.message) && write.message.order === order);
  }
  const broken = new Set(blocks.filter((_, i) => !stored[i]?.every(keepsItsPlace)));
  const keys = blockKeysOf(sessionId, [...broken]);
  const loose = (await readWholeBlocks(db, keys)).flatMap((encoded) => {
    const write = writes.get(encoded.message.id);
    if (!write) return write === null ? [] : encoded;
    return { message: write.message, line: write.body ? encodeBody(write.body) : encoded.line };
  });
  const updated = blocks.flatMap((block, i) => {
    const messages = stored[i]?.map((message) => writes.get(message.id)?.message ?? message) ?? [];
    return broken.has(block) ? [] : toMessageBlock(sessionId, block.id, messages);
  });
  await Promise.all([
    db.messageBlocks.bulkPut(updated),
    ...[db.messageBlocks, db.bodyBlocks].map((table) => table.bulkDelete(keys)),
  ]);
  for (const { id } of stored.flat()) writes.delete(id);
  if (broken.size > 0) list.blocks = list.blocks.filter((block) => !broken.has(block));
  return loose;
}

/** A message that is a row stays one, until `compact.ts` moves it. A new one goes straight into a block if it can. */
export async function writeMessages(
  db: Database,
  { sessionId, puts = [], removedIds = [] }: SessionWrites,
  clock: Clock,
): Promise<void> {
  const list = await blockListOf(db, sessionId);
  const before = { ...list };
  const writes = new Map<string, MessageWrite | null>(puts.map((write) => [write.message.id, write]));
  for (const id of removedIds) writes.set(id, null);
  const [rows, settled]: [MessageWrite[], EncodedMessage[]] = [[], []];
  for (const { message, line } of await changeBlocks(db, list, writes)) {
    if (isSettled(message, clock)) settled.push({ message, line });
    else rows.push({ message, body: decodeBody(line) });
  }
  for (const write of writes.values()) {
    if (write?.isNew && write.body && isSettled(write.message, clock))
      settled.push({ message: write.message, line: encodeBody(write.body) });
    else if (write) rows.push(write);
  }
  if (rows.some(({ message }) => !needsRow(message))) list.compactAt ??= clock.now + clock.restMs;
  const removedRows = removedIds.filter((id) => writes.has(id));
  await Promise.all([
    rows.length > 0 && putRows(db, rows),
    removedRows.length > 0 && deleteRows(db, sessionId, removedRows),
    settled.length > 0 && addBlocks(db, list, settled),
    (list.blocks !== before.blocks || list.compactAt !== before.compactAt) && db.blockLists.put(list),
  ]);
}

export const deleteAllMessages = (db: Database, sessionId: SessionId): Promise<unknown> =>
  Promise.all([
    db.blockLists.delete(sessionId),
    ...[db.messages, db.bodies, db.chunks, db.messageBlocks, db.bodyBlocks].map((table) =>
      table
        .where(":id")
        .between(...startingWith(sessionId))
        .delete(),
    ),
  ]);
