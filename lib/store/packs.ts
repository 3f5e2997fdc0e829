// The stored search index. `lib/search/signature.ts` explains its parts, and only the indexer writes them.

import type { SessionId } from "../transcript/ids";
import type { Sums } from "../usage/sums";
import { type Database, startingWith } from "./database";
import { getMeta } from "./meta";
import { allSessionIds } from "./sessions";
import { joinSpans, type Span, wholeOf } from "./stale";
import { unfinishedMessages } from "./unfinished";

/** A run of one session's messages, as search reads them. */
export interface Pack extends Span {
  /** Indexed. */
  bin: number;
  /** What it counted for when it was put into its bin. */
  load: number;
  /** No later message is added to it. */
  isFull: boolean;
  /** Both compressed. */
  heads: Uint8Array<ArrayBuffer>;
  texts: Uint8Array<ArrayBuffer>;
  /** What its messages add to the session's ledger. */
  sums: Sums;
}

export type PackKey = [sessionId: SessionId, from: number, to: number];

export interface Bin {
  number: number;
  signature: Uint8Array;
}

/** The same stretch of the signature of each bin on a shelf. */
export interface Stripe {
  number: number;
  shelf: number;
  bits: Uint8Array;
}

export interface IndexState {
  /** All that the index depends on, besides the messages. */
  basis: string;
  /** The bin that takes new packs, and how much it holds. */
  bin: number;
  load: number;
}

export const packKey = ({ sessionId, from, to }: Span): PackKey => [sessionId, from, to];
const spanOf = ([sessionId, from, to]: PackKey): Span => ({ sessionId, from, to });

export const packsAt = (db: Database, spans: Span[]): Promise<(Pack | undefined)[]> =>
  db.packs.bulkGet(spans.map(packKey));

/** The pack that begins last, of those that begin at or before an order. */
export const packReaching = (db: Database, id: SessionId, order: number): Promise<Pack | undefined> =>
  db.packs.where(":id").between([id], [id, order, []]).last();

export const packSpansBetween = async (db: Database, id: SessionId, from: number, to: number): Promise<Span[]> =>
  (await db.packs.where(":id").between([id, from], [id, to, []]).primaryKeys()).map(spanOf);

/** All that must be read to see every message that is wanted. No message is in two of `packed`, or in two of `stale`. */
export interface Survey {
  /** In the order in which they were packed. What lies in a stale span is out of date there. */
  packed: Span[];
  stale: Map<SessionId, Span>;
}

async function staleSpans(db: Database): Promise<Map<SessionId, Span>> {
  const [state, rows, unfinished] = await Promise.all([
    getMeta(db, "index"),
    db.stale.toArray(),
    unfinishedMessages(db),
  ]);
  if (!state) return joinSpans((await allSessionIds(db)).map(wholeOf));
  // Streamed text comes too often to leave a row each time.
  return joinSpans([...rows, ...unfinished.map(({ sessionId, order }) => ({ sessionId, from: order, to: order }))]);
}

function surveying(db: Database, packed: () => Promise<PackKey[]>): Promise<Survey> {
  const tables = [db.meta, db.stale, db.messages, db.sessions, db.packs, db.bins, db.stripes];
  return db.transaction("r", tables, async () => {
    const [stale, keys] = await Promise.all([staleSpans(db), packed()]);
    return { stale, packed: keys.map(spanOf) };
  });
}

export const surveyAll = (db: Database): Promise<Survey> => surveying(db, () => db.packs.orderBy("bin").primaryKeys());

/** `choose` is given those stripes of every shelf, and the bins that are on none. It returns runs of bins, in order. */
export function surveyBins(
  db: Database,
  stripes: number[],
  choose: (stripes: Stripe[], loose: Bin[]) => [first: number, last: number][],
): Promise<Survey> {
  return surveying(db, async () => {
    const [loose, ...read] = await Promise.all([
      looseBins(db),
      ...stripes.map((number) => db.stripes.where(":id").between([number], [number, []]).toArray()),
    ]);
    const runs = choose(read.flat(), loose);
    return (
      await Promise.all(
        runs.map((run) =>
          db.packs
            .where("bin")
            .between(...run, true, true)
            .primaryKeys(),
        ),
      )
    ).flat();
  });
}

export async function surveySession(db: Database, id: SessionId): Promise<Survey> {
  const { packed, stale } = await surveying(db, () =>
    db.packs
      .where(":id")
      .between(...startingWith(id))
      .primaryKeys(),
  );
  return { packed, stale: new Map([...stale].filter(([other]) => other === id)) };
}

/** Those that are on no shelf, in order. */
export const looseBins = (db: Database): Promise<Bin[]> => db.bins.toArray();

export const getBin = (db: Database, number: number): Promise<Bin | undefined> => db.bins.get(number);
