// Reads the messages that are in blocks. Only `core/` calls this, inside a transaction, and adds those that are rows.

import type { SessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Database } from "../core/database";
import { type EncodedMessage, idHashOf, linesIn, messagesIn } from "./encoding";
import type { BlockKey, BlockList, BlockSummary } from "./rows";

export const blockKeysOf = (sessionId: SessionId, blocks: readonly BlockSummary[]): BlockKey[] =>
  blocks.map(({ id }) => [sessionId, id]);

/** The blocks that may have any of the ids, and the ids that no block has. */
export function locate(list: BlockList | undefined, ids: string[]): { blocks: BlockSummary[]; elsewhere: string[] } {
  if (!list?.blocks.length) return { blocks: [], elsewhere: ids };
  const hashes = ids.map(idHashOf);
  const wanted = new Set(hashes);
  const blocks = list.blocks.filter(({ idHashes }) => idHashes.some((hash) => wanted.has(hash)));
  const found = new Set(blocks.flatMap(({ idHashes }) => idHashes));
  return { blocks, elsewhere: ids.filter((_, i) => !found.has(hashes[i] ?? 0)) };
}

/** One list for each key. */
export const readMessageBlocks = async (db: Database, keys: BlockKey[]): Promise<Message[][]> =>
  keys.length > 0 ? (await db.messageBlocks.bulkGet(keys)).map(messagesIn) : [];

export async function readWholeBlocks(db: Database, keys: BlockKey[]): Promise<EncodedMessage[]> {
  if (keys.length === 0) return [];
  const [blocks, bodies] = await Promise.all([readMessageBlocks(db, keys), db.bodyBlocks.bulkGet(keys)]);
  return blocks.flatMap((messages, i) => {
    const lines = bodies[i] ? linesIn(bodies[i]) : [];
    return messages.map((message, n) => {
      const line = lines[n];
      if (!line) throw new Error(`A stored block of session ${message.sessionId} is damaged`);
      return { message, line };
    });
  });
}

/** The blocks that may have the first `limit` messages whose order is from `low` to `high`, or else the last ones. */
export function blocksInRange(
  blocks: readonly BlockSummary[],
  [low, high]: [number, number],
  limit: number,
  newestFirst: boolean,
): BlockSummary[] {
  const startOf = ({ from, to }: BlockSummary): number => (newestFirst ? -to : from);
  const endOf = ({ from, to }: BlockSummary): number => (newestFirst ? -from : to);
  const touched = blocks.filter(({ from, to }) => to >= low && from <= high);
  const inside = touched.filter(({ from, to }) => from > low && to < high).sort((a, b) => endOf(a) - endOf(b));
  let count = 0;
  const last = inside.find(({ idHashes }) => (count += idHashes.length) >= limit);
  return last ? touched.filter((block) => startOf(block) <= endOf(last)) : touched;
}
