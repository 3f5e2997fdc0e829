// Makes new packs for a stretch of one session, and brings its ledger into line.

import type { Database } from "../store/database";
import { ledgersOf } from "../store/ledgers";
import { type IndexBlock, indexBlockAtOrBefore, indexBlockSpansBetween, indexBlocksAt } from "../store/packs";
import { getSession } from "../store/sessions";
import type { MessageSpan } from "../store/stale";
import type { Session } from "../transcript/records";
import { addFigures } from "../usage/figures";
import { type Ledger, type LedgerDay, spentOf, usageIn } from "../usage/ledger";
import { placeOf } from "../usage/places";
import { addAll, type Sums, wordsOf } from "../usage/sums";
import type { Doc } from "./doc";
import { freshDocs } from "./read-docs";

/** In bytes of messages. The last pack of a live session is made again at each change, so it must be small. */
const PACK_SIZE = 128_000;
/** How many full packs one step makes of a session. */
const MOST_PACKS = 16;

export interface NewPack extends MessageSpan {
  docs: Doc[];
  sums: Sums;
  isFull: boolean;
}

export interface Repacked {
  packs: NewPack[];
  replaced: IndexBlock[];
  /** The rest of the span, which is still to do. */
  left: MessageSpan[];
  before: Ledger | undefined;
  after: Ledger | undefined;
}

/** Widened to whole packs. It takes in the pack before it if that has room. */
async function widen(db: Database, { sessionId, from, to }: MessageSpan): Promise<MessageSpan> {
  const [first, last] = await Promise.all([
    indexBlockAtOrBefore(db, sessionId, from),
    indexBlockAtOrBefore(db, sessionId, to),
  ]);
  const takesIn = first && (first.to >= from || !first.isFull);
  return { sessionId, from: takesIn ? first.from : from, to: Math.max(to, last?.to ?? to) };
}

/** Packs end only between two orders, so that a span of orders names a pack's messages. */
async function newPacksOf(
  db: Database,
  session: Session,
  span: MessageSpan,
): Promise<{ packs: NewPack[]; rest?: number }> {
  const packs: NewPack[] = [];
  let size = 0;
  for await (const page of freshDocs(db, session, span)) {
    for (const { full, head, text } of page) {
      let pack = packs.at(-1);
      const bytes = Math.max(full.message.bytes, text.length);
      if (!pack || (size + bytes > PACK_SIZE && head.order > pack.to)) {
        if (pack) pack.isFull = true;
        if (packs.length === MOST_PACKS) return { packs, rest: head.order };
        pack = { sessionId: session.id, from: head.order, to: head.order, docs: [], sums: new Map(), isFull: false };
        packs.push(pack);
        size = 0;
      }
      size += bytes;
      pack.to = head.order;
      pack.isFull = size >= PACK_SIZE;
      pack.docs.push({ head, text });
      addFigures(pack.sums, full, session);
    }
  }
  return { packs };
}

function ledgerOf(session: Session, sums: Sums): Ledger {
  const active = new Set([...sums.keys()].map(wordsOf).map(([, day = ""]) => day));
  const days = Array.from(active, (day): LedgerDay => [day, session.parentId ? 0 : session.activeAt]);
  return { id: session.id, place: placeOf(session), sums, days, spent: spentOf(usageIn(sums)) };
}

export async function repack(db: Database, stale: MessageSpan): Promise<Repacked> {
  const { sessionId } = stale;
  const [session, [before], span] = await Promise.all([
    getSession(db, sessionId),
    ledgersOf(db, [sessionId]),
    widen(db, stale),
  ]);
  const { packs, rest } = session ? await newPacksOf(db, session, span) : { packs: [], rest: undefined };
  const covered = await indexBlockSpansBetween(db, sessionId, span.from, span.to);
  const old = await indexBlocksAt(
    db,
    covered.filter(({ from }) => rest === undefined || from < rest),
  );
  const replaced = old.filter((pack) => pack !== undefined);
  const sums: Sums = new Map(before?.sums);
  for (const pack of replaced) addAll(sums, pack.sums, -1);
  for (const pack of packs) addAll(sums, pack.sums);
  const after = session && ledgerOf(session, sums);
  return { packs, replaced, before, after, left: rest === undefined ? [] : [{ ...span, from: rest }] };
}
