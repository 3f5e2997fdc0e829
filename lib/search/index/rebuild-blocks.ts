// Rebuilds the index blocks for a span of one session, and updates the session's ledger.

import type { Database } from "../../store/core/database";
import { getSession } from "../../store/core/sessions";
import { indexBlockAtOrBefore, indexBlockSpansBetween, indexBlocksAt } from "../../store/search/read-index";
import { ledgersOf } from "../../store/usage/ledgers";
import type { Session } from "../../transcript/session";
import { addFigures } from "../../usage/figures";
import { type Ledger, spentOf, usageIn } from "../../usage/ledger";
import { placeOf } from "../../usage/places";
import type { Estimator } from "../../usage/prices";
import { remainderOf } from "../../usage/remainder";
import { addAll, parseSumKey, type Sums } from "../../usage/sums";
import type { SearchDoc } from "../doc";
import type { IndexBlock } from "../model/index-rows";
import type { MessageSpan } from "../model/spans";
import { freshBlocks } from "../read-docs";

/** The most blocks that one step builds for a session. */
const MAX_BLOCKS_PER_STEP = 64;

interface NewBlock extends MessageSpan {
  docs: SearchDoc[];
  sums: Sums;
  isFull: boolean;
}

export interface RebuiltBlocks {
  /** Undefined if it has been deleted. */
  session: Session | undefined;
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

async function newBlocksOf(
  db: Database,
  session: Session,
  span: MessageSpan,
  estimate: Estimator,
): Promise<{ blocks: NewBlock[]; rest?: number }> {
  const blocks: NewBlock[] = [];
  for await (const { messages, ...block } of freshBlocks(db, session, span)) {
    if (blocks.length === MAX_BLOCKS_PER_STEP) return { blocks, rest: block.from };
    const sums: Sums = new Map();
    for (const full of messages) addFigures(sums, full, session, estimate);
    blocks.push({ ...block, sums });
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
  return { session, blocks, replaced, before, after, left: rest === undefined ? [] : [{ ...span, from: rest }] };
}
