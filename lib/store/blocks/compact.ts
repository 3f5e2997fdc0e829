// Moves settled rows into blocks. What is written is read back before anything is removed, and
// each step is one transaction, so a kill at any moment loses nothing.

import type { Position, SessionId } from "../../transcript/ids";
import type { Message, StoredMessage } from "../../transcript/message";
import { type Database, messageTables } from "../core/database";
import { rowsInRange } from "../core/message-ranges";
import { firstPageOf, storedMessages } from "../core/messages";
import { getSession } from "../core/sessions";
import { decodeBody, encodeBody } from "./encoding";
import { blockKeysOf, readWholeBlocks } from "./read";
import type { BlockList } from "./rows";
import { addBlocks, blockListOf, type Clock, deleteRows, isSettled, needsRow } from "./write";

const ROWS_PER_TRANSACTION = 300;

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
  // If this session fails, the others come first.
  await db.blockLists.update(id, { compactAt: clock.now + clock.restMs });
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

export const nextToCompact = (db: Database): Promise<BlockList | undefined> =>
  db.blockLists.orderBy("compactAt").first();
