// Moves settled rows into blocks, and compresses blocks. What is written is read back before anything is removed, and
// each step is one transaction, so a kill at any moment loses nothing.

import { areUint8ArraysEqual, concatUint8Arrays } from "uint8array-extras";
import type { Position, SessionId } from "../../transcript/ids";
import type { Message, StoredMessage } from "../../transcript/message";
import { type Database, messageTables } from "../core/database";
import { rowsInRange } from "../core/message-ranges";
import { firstPageOf, storedMessages } from "../core/messages";
import { getSession } from "../core/sessions";
import { decodeBody, encodeBody, linesIn } from "./encoding";
import { blockKeysOf, readWholeBlocks } from "./read";
import type { BlockList, BodyBlock } from "./rows";
import { addBlocks, blockListOf, type Clock, deleteRows, isSettled, needsRow } from "./write";

const ROWS_PER_TRANSACTION = 300;
const BLOCKS_PER_TRANSACTION = 16;

const contentOf = ({ message, info, parts }: StoredMessage): string => JSON.stringify([message, info, parts]);

async function moveRows(db: Database, sessionId: SessionId, rows: Message[]): Promise<void> {
  const ids = rows.map(({ id }) => id);
  const [list, stored] = await Promise.all([blockListOf(db, sessionId), storedMessages(db, sessionId, ids)]);
  const earlier = list.blocks.length;
  const encoded = stored.map((one) => ({ message: one.message, line: encodeBody(one) }));
  await addBlocks(db, list, encoded);
  const readBack = await readWholeBlocks(db, blockKeysOf(sessionId, list.blocks.slice(earlier)));
  const contents = readBack.map(({ message, line }) => contentOf({ message, ...decodeBody(line) }));
  if (stored.some((one, i) => contentOf(one) !== contents[i]))
    throw new Error("A block did not read back as it was written, so its messages stay as they are");
  await Promise.all([db.blockLists.put(list), deleteRows(db, sessionId, ids)]);
}

/** Moves the settled ones among some rows. Resolves with the rows that it looked at. */
async function moveSomeRows(db: Database, id: SessionId, from: Position | undefined, clock: Clock): Promise<Message[]> {
  const rows = firstPageOf(await rowsInRange(db, id, { from, limit: ROWS_PER_TRANSACTION }));
  const settled = rows.filter((row) => isSettled(row, clock));
  if (settled.length > 0) await moveRows(db, id, settled);
  return rows;
}

/** `pause` is awaited between transactions. */
export async function compactSession(
  db: Database,
  id: SessionId,
  clock: Clock,
  pause?: () => Promise<void>,
): Promise<void> {
  const savedAt = (await getSession(db, id))?.savedAt;
  let hasUnsettled = false;
  for (let from: Position | undefined; ; await pause?.()) {
    const rows = await db.transaction("rw", messageTables(db), async () => moveSomeRows(db, id, from, clock));
    const last = rows.at(-1);
    if (!last) break;
    hasUnsettled ||= rows.some((row) => !needsRow(row) && !isSettled(row, clock));
    from = { order: last.order, id: `${last.id}\0` };
  }
  await db.transaction("rw", db.blockLists, db.sessions, async () => {
    const isDone = !hasUnsettled && (await getSession(db, id))?.savedAt === savedAt;
    await db.blockLists.update(id, { compactAt: isDone ? undefined : clock.now + clock.restMs });
  });
}

async function compress(block: BodyBlock): Promise<BodyBlock> {
  const { readable, writable } = new CompressionStream("deflate-raw");
  const writer = writable.getWriter();
  const [buffer] = await Promise.all([new Response(readable).arrayBuffer(), writer.write(block.bytes), writer.close()]);
  const compressed: BodyBlock = { ...block, bytes: new Uint8Array(buffer), isDeflated: true, toCompress: undefined };
  if (!areUint8ArraysEqual(concatUint8Arrays(linesIn(compressed)), block.bytes))
    throw new Error("A compressed block did not read back as it was written, so it stays as it is");
  return compressed;
}

export const blocksToCompress = (db: Database): Promise<BodyBlock[]> =>
  db.bodyBlocks.where("toCompress").equals(1).limit(BLOCKS_PER_TRANSACTION).toArray();

export async function compressBlocks(db: Database, blocks: BodyBlock[], pause?: () => Promise<void>): Promise<void> {
  const compressed: BodyBlock[] = [];
  for (const block of blocks) {
    await pause?.();
    compressed.push(await compress(block));
  }
  await db.transaction("rw", db.bodyBlocks, async () => {
    // An edit may have replaced a block meanwhile.
    const present = await Promise.all(
      blocks.map(({ sessionId, id }) => db.bodyBlocks.where(":id").equals([sessionId, id]).primaryKeys()),
    );
    await db.bodyBlocks.bulkPut(compressed.filter((_, i) => present[i]?.length));
  });
}

export const nextToCompact = (db: Database): Promise<BlockList | undefined> =>
  db.blockLists.orderBy("compactAt").first();
