// Makes new packs for a stretch of one session, and brings its ledger into line.

import type { Database } from "../store/database";
import { ledgersOf, ledgersWithRoot } from "../store/ledgers";
import { type Pack, packReaching, packSpansBetween, packsAt } from "../store/packs";
import { getSession } from "../store/sessions";
import { type Span, wholeOf } from "../store/stale";
import { messagesFrom } from "../store/window";
import { type FullMessage, isForkCopy, type Session } from "../transcript/records";
import { addFigures } from "../usage/figures";
import { type Ledger, type LedgerDay, spentOf, usageIn } from "../usage/ledger";
import { placeOf } from "../usage/places";
import { addAll, type Sums, wordsOf } from "../usage/sums";
import type { Doc, Head } from "./doc";
import { freshDocs } from "./read-docs";

/** In bytes of messages. The last pack of a live session is made again at each change, so it must be small. */
const PACK_SIZE = 128_000;
/** How many full packs one step makes of a session. */
const MOST_PACKS = 16;

export interface NewPack extends Span {
  docs: Doc[];
  sums: Sums;
  isFull: boolean;
}

export interface Repacked {
  packs: NewPack[];
  replaced: Pack[];
  /** What is still to do: the rest of the span, and forks whose copies may now count otherwise. */
  left: Span[];
  before: Ledger | undefined;
  after: Ledger | undefined;
}

/** Widened to whole packs. It takes in the pack before it if that has room. */
async function widen(db: Database, { sessionId, from, to }: Span): Promise<Span> {
  const [first, last] = await Promise.all([packReaching(db, sessionId, from), packReaching(db, sessionId, to)]);
  const takesIn = first && (first.to >= from || !first.isFull);
  return { sessionId, from: takesIn ? first.from : from, to: Math.max(to, last?.to ?? to) };
}

type Kin = Pick<Ledger, "id" | "created">;

/** Of the sessions that hold one message, the oldest counts it. That is the one in which it was said, if it is recorded. */
const isElder = (one: Kin, other: Kin): boolean =>
  one.created < other.created || (one.created === other.created && one.id < other.id);

/** An engine may have moved the order of a message, or of its copy, by this much. */
const DRIFT = 1;

/** The times of the page's copies that an elder holds too. Copies that cannot be matched are taken to be held. */
async function heldByElders(
  db: Database,
  session: Session,
  root: number | undefined,
  page: FullMessage[],
): Promise<Set<number>> {
  const copies = page.map(({ message }) => message).filter((message) => isForkCopy(message, session));
  const [first, last] = [copies[0], copies.at(-1)];
  if (!first || !last || root === undefined) return new Set();
  if (session.about?.fork?.restamped) return new Set(copies.map(({ created }) => created));
  const own = { id: session.id, created: session.about?.created ?? 0 };
  const elders = (await ledgersWithRoot(db, root)).filter((kin) => isElder(kin, own));
  const [from, to] = [{ order: first.order - DRIFT, id: "" }, last.order + DRIFT];
  const held = await Promise.all(elders.map(({ id }) => messagesFrom(db, id, from, Number.POSITIVE_INFINITY, to)));
  return new Set(held.flat().map((message) => message.created));
}

/** Packs end only between two orders, so that a span of orders names a pack's messages. */
async function newPacksOf(
  db: Database,
  session: Session,
  span: Span,
  root?: number,
): Promise<{ packs: NewPack[]; rest?: number }> {
  const packs: NewPack[] = [];
  let size = 0;
  for await (const page of freshDocs(db, session, span)) {
    const counted = await heldByElders(
      db,
      session,
      root,
      page.map(({ full }) => full),
    );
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
      addFigures(pack.sums, full, session, !counted.has(head.created));
    }
  }
  return { packs };
}

function ledgerOf(session: Session, root: number | undefined, sums: Sums): Ledger {
  const active = new Set([...sums.keys()].map(wordsOf).map(([, day = ""]) => day));
  const days = Array.from(active, (day): LedgerDay => [day, session.parentId ? 0 : session.activeAt]);
  const [spent, created] = [spentOf(usageIn(sums)), session.about?.created ?? 0];
  return { id: session.id, place: placeOf(session), sums, days, spent, root, created };
}

/** Those that are no older than the session whose root has come, gone or changed. */
async function forksAffected(db: Database, before: Ledger | undefined, after: Ledger | undefined): Promise<Span[]> {
  if (before?.root === after?.root && before?.created === after?.created) return [];
  const found: Span[] = [];
  for (const { id, root, created } of [before, after].filter((ledger) => ledger !== undefined)) {
    const kin = root === undefined ? [] : await ledgersWithRoot(db, root);
    const forks = kin.filter((other) => other.id !== id && other.created >= created && other.created > (root ?? 0));
    found.push(...forks.map((fork) => wholeOf(fork.id)));
  }
  return found;
}

/** Where forks may have counted their copies of these messages, for lack of the originals. */
async function copiesOf(db: Database, ledger: Ledger | undefined, heads: Head[]): Promise<Span[]> {
  const [first, last] = [heads[0], heads.at(-1)];
  if (!first || !last || ledger?.root === undefined) return [];
  return (await ledgersWithRoot(db, ledger.root))
    .filter((kin) => isElder(ledger, kin) && heads.some(({ created }) => created < kin.created))
    .map(({ id }) => ({ sessionId: id, from: first.order - DRIFT, to: last.order + DRIFT }));
}

export async function repack(db: Database, stale: Span): Promise<Repacked> {
  const { sessionId } = stale;
  const [session, [before], [first], span] = await Promise.all([
    getSession(db, sessionId),
    ledgersOf(db, [sessionId]),
    messagesFrom(db, sessionId, undefined, 1),
    widen(db, stale),
  ]);
  const { packs, rest } = session
    ? await newPacksOf(db, session, span, first?.created)
    : { packs: [], rest: undefined };
  const covered = await packSpansBetween(db, sessionId, span.from, span.to);
  const old = await packsAt(
    db,
    covered.filter(({ from }) => rest === undefined || from < rest),
  );
  const replaced = old.filter((pack) => pack !== undefined);
  const sums: Sums = new Map(before?.sums);
  for (const pack of replaced) addAll(sums, pack.sums, -1);
  for (const pack of packs) addAll(sums, pack.sums);
  const after = session && ledgerOf(session, first?.created, sums);
  const unread = rest === undefined ? [] : [{ ...span, from: rest }];
  const changed = packs
    .flatMap(({ docs }) => docs.map(({ head }) => head))
    .filter(({ order }) => order >= stale.from && order <= stale.to);
  const forks = await Promise.all([forksAffected(db, before, after), copiesOf(db, after, changed)]);
  return { packs, replaced, before, after, left: [...unread, ...forks.flat()] };
}
