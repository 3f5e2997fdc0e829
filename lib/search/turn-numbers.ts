// Numbers a session's turns from the index's flags, so that finding one does not read the messages before it. Messages
// before the first prompt count towards turn 1.

import type { Database } from "../store/core/database";
import { pagesOf } from "../store/core/message-ranges";
import { isUpTo, type SessionId } from "../transcript/ids";
import { beginsTurn, isVisible, type Message } from "../transcript/message";
import { allSegments, type OpenBlock } from "./matching/open-segments";
import { DOC_FLAGS, type Segment } from "./model/index-rows";

const MESSAGES_AT_ONCE = 100;

interface FlaggedBlock {
  block: OpenBlock;
  segment: Pick<Segment, "flags">;
}

export interface TurnCounts {
  total: number;
  /** In order. `before` is the number of turns that begin in earlier blocks. */
  blocks: { from: number; before: number }[];
}

/** The number of turns that begin among a block's first `docs` messages. */
function turnsBegunIn({ block, segment }: FlaggedBlock, docs = block.docs): number {
  let turns = 0;
  for (let i = 0; i < docs; i++) turns += (segment.flags[block.firstDoc + i] ?? 0) & DOC_FLAGS.beginsTurn;
  return turns;
}

/** `blocks` must include all of the session's. */
export function countTurns(blocks: FlaggedBlock[], id: SessionId): TurnCounts {
  const own = blocks.filter(({ block }) => block.sessionId === id).sort((a, b) => a.block.from - b.block.from);
  let begun = 0;
  const counted = own.map((one) => {
    const before = begun;
    begun += turnsBegunIn(one);
    return { from: one.block.from, before };
  });
  return { total: Math.max(1, begun), blocks: counted };
}

/** The turn of the message at this index of a block. */
export function turnOfDoc({ blocks }: TurnCounts, flagged: FlaggedBlock, index: number): number {
  const before = blocks.find(({ from }) => from === flagged.block.from)?.before ?? 0;
  return Math.max(1, before + turnsBegunIn(flagged, index + 1));
}

export async function readTurnCounts(db: Database, id: SessionId): Promise<TurnCounts> {
  const segments = await allSegments(db, (other) => other === id);
  return countTurns(
    segments.flatMap(({ blocks, segment }) => blocks.map((block) => ({ block, segment }))),
    id,
  );
}

/** Yields the visible messages from a block on, each with its turn. */
async function* numberedFrom(
  db: Database,
  id: SessionId,
  start: TurnCounts["blocks"][number] | undefined,
): AsyncGenerator<[number, Message]> {
  let begun = start?.before ?? 0;
  for await (const page of pagesOf(db, id, MESSAGES_AT_ONCE, start && { order: start.from, id: "" }))
    for (const message of page.filter(isVisible)) yield [Math.max(1, (begun += Number(beginsTurn(message)))), message];
}

export async function turnOfMessage(db: Database, { blocks }: TurnCounts, wanted: Message): Promise<number> {
  const start = blocks.findLast(({ from }) => from <= wanted.order);
  for await (const [turn, message] of numberedFrom(db, wanted.sessionId, start))
    if (isUpTo(wanted, message)) return turn;
  return 1;
}

/** Resolves with the messages of each turn from `first` to `last`, by its number. */
export async function readTurns(
  db: Database,
  id: SessionId,
  { blocks }: TurnCounts,
  [first, last]: [number, number],
): Promise<Map<number, Message[]>> {
  const turns = new Map<number, Message[]>();
  const start = first > 1 ? blocks.findLast(({ before }) => before < first) : undefined;
  for await (const [turn, message] of numberedFrom(db, id, start)) {
    if (turn > last) break;
    if (turn >= first && !turns.get(turn)?.push(message)) turns.set(turn, [message]);
  }
  return turns;
}
