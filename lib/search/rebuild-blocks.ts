// Rebuilds the index blocks for a span of one session, and updates the session's ledger.

import type { Database } from "../store/core/database";
import { getSession } from "../store/core/sessions";
import { indexBlockAtOrBefore, indexBlockSpansBetween, indexBlocksAt } from "../store/search/read-index";
import { ledgersOf } from "../store/usage/ledgers";
import type { Session } from "../transcript/session";
import { addFigures } from "../usage/figures";
import { type Ledger, spentOf, usageIn } from "../usage/ledger";
import { placeOf } from "../usage/places";
import type { Estimator } from "../usage/prices";
import { remainderOf } from "../usage/remainder";
import { addAll, parseSumKey, type Sums } from "../usage/sums";
import type { SearchDoc } from "./doc";
import type { IndexBlock } from "./model/index-rows";
import type { MessageSpan } from "./model/spans";
import { freshMessages } from "./read-docs";

/** In bytes of messages. It must be small, because a live session's last block is rebuilt at each change. */
const BLOCK_SIZE = 128_000;
/** The most blocks that one step builds for a session. */
const MAX_BLOCKS_PER_STEP = 16;

export interface NewBlock extends MessageSpan {
  docs: SearchDoc[];
  sums: Sums;
  isFull: boolean;
}

export interface RebuiltBlocks {
  blocks: NewBlock[];
  replaced: IndexBlock[];
  /** The rest of the span, left for a later step. */
  left: MessageSpan[];
  before: Ledger | undefined;
  after: Ledger | undefined;
}

/** Extends a span to whole blocks, including the previous block if that has room. */
async function widen(db: Database, { sessionId, from, to }: MessageSpan): Promise<MessageSpan> {
  const [first, last] = await Promise.all([
    indexBlockAtOrBefore(db, sessionId, from),
    indexBlockAtOrBefore(db, sessionId, to),
  ]);
  const takesIn = first && (first.to >= from || !first.isFull);
  return { sessionId, from: takesIn ? first.from : from, to: Math.max(to, last?.to ?? to) };
}

/** Messages with the same `order` stay in one block, so that a span of orders identifies a block's messages. */
async function newBlocksOf(
  db: Database,
  session: Session,
  span: MessageSpan,
  estimate: Estimator,
): Promise<{ blocks: NewBlock[]; rest?: number }> {
  const blocks: NewBlock[] = [];
  let size = 0;
  for await (const page of freshMessages(db, session, span)) {
    for (const { full, doc } of page) {
      const { order } = full.message;
      let block = blocks.at(-1);
      const bytes = Math.max(full.message.bytes, doc?.text.length ?? 0);
      if (!block || (size + bytes > BLOCK_SIZE && order > block.to)) {
        if (block) block.isFull = true;
        if (blocks.length === MAX_BLOCKS_PER_STEP) return { blocks, rest: order };
        block = { sessionId: session.id, from: order, to: order, docs: [], sums: new Map(), isFull: false };
        blocks.push(block);
        size = 0;
      }
      size += bytes;
      block.to = order;
      block.isFull = size >= BLOCK_SIZE;
      if (doc) block.docs.push(doc);
      addFigures(block.sums, full, session, estimate);
    }
  }
  return { blocks };
}

function ledgerOf(session: Session, ofMessages: Sums, estimate: Estimator): Ledger {
  const remainder = remainderOf(session, ofMessages, estimate);
  const sums = remainder ? addAll(new Map(ofMessages), remainder) : ofMessages;
  const days = [...new Set([...sums.keys()].map(parseSumKey).map(([, day = ""]) => day))];
  return { id: session.id, place: placeOf(session), sums, remainder, days, spent: spentOf(usageIn(sums)) };
}

export async function rebuildBlocks(db: Database, stale: MessageSpan, estimate: Estimator): Promise<RebuiltBlocks> {
  const { sessionId } = stale;
  const [session, [before], span] = await Promise.all([
    getSession(db, sessionId),
    ledgersOf(db, [sessionId]),
    widen(db, stale),
  ]);
  const { blocks, rest } = session ? await newBlocksOf(db, session, span, estimate) : { blocks: [], rest: undefined };
  const covered = await indexBlockSpansBetween(db, sessionId, span.from, span.to);
  const old = await indexBlocksAt(
    db,
    covered.filter(({ from }) => rest === undefined || from < rest),
  );
  const replaced = old.filter((block) => block !== undefined);
  const sums: Sums = new Map(before?.sums);
  if (before?.remainder) addAll(sums, before.remainder, -1);
  for (const block of replaced) addAll(sums, block.sums, -1);
  for (const block of blocks) addAll(sums, block.sums);
  const after = session && ledgerOf(session, sums, estimate);
  return { blocks, replaced, before, after, left: rest === undefined ? [] : [{ ...span, from: rest }] };
}
