// Adds up what each session has of a query. A subagent's messages count towards the session that started it.

import type { SessionId } from "../../transcript/ids";
import { STATE } from "../matching/match-segment";
import type { SegmentBlock } from "../model/index-rows";
import { copyWeight, WEIGHTS } from "./frequencies";
import type { ScoredBlock } from "./scored-blocks";

/** A damaged file could make a session its own ancestor. */
const MAX_DEPTH = 100;

export interface SessionTally {
  id: SessionId;
  /** Its own blocks and its subagents'. */
  blocks: ScoredBlock[];
  /** In words, weighted as occurrences are. */
  length: number;
  /** The sum of each column of `frequenciesOf`. */
  frequencies: number[];
  /** The states of its messages, combined by "or". */
  states: number;
  /** The number of its messages that have all the words, by the session or subagent that they are in. */
  counts: Map<SessionId, number>;
  /** The time of its newest result. */
  newest: number;
  /** It changed a file that the query asks about. */
  hasChange: boolean;
  hasOnlyCopies: boolean;
}

export interface Totals {
  /** The number of messages that have all the words, and of the sessions that they are in. */
  total: number;
  sessions: number;
  failedCommands: number;
  /** The number of those messages for each file. */
  files: Map<string, number>;
}

/** Returns a lookup from a subagent to the session that started it. One whose parent is not recorded stands for itself. */
export function createTopSessionLookup(blocks: SegmentBlock[]): (id: SessionId) => SessionId {
  const parents = new Map(blocks.map(({ sessionId, parentId }) => [sessionId, parentId]));
  function topOf(id: SessionId, depth: number): SessionId {
    const parent = parents.get(id);
    return parent && parents.has(parent) && depth < MAX_DEPTH ? topOf(parent, depth + 1) : id;
  }
  return (id) => topOf(id, 0);
}

function blocksByTopSession(blocks: ScoredBlock[]): Map<SessionId, ScoredBlock[]> {
  const topSessionOf = createTopSessionLookup(blocks.map(({ block }) => block));
  const grouped = new Map<SessionId, ScoredBlock[]>();
  for (const scored of blocks) {
    const id = topSessionOf(scored.block.sessionId);
    if (!grouped.get(id)?.push(scored)) grouped.set(id, [scored]);
  }
  return grouped;
}

function addBlock(tally: SessionTally, totals: Totals, { block, segment, states, isRuledOut }: ScoredBlock): void {
  tally.length += block.length.said + WEIGHTS.other * block.length.other;
  if (isRuledOut) return;
  const { frequencies } = segment;
  let count = 0;
  for (let i = 0, doc = block.firstDoc; i < states.length; i++, doc++) {
    const state = states[i] ?? 0;
    if (!(state & STATE.isResult)) continue;
    const weight = copyWeight(segment.flags[doc] ?? 0);
    for (let word = 0; word < frequencies.length; word++)
      tally.frequencies[word] = (tally.frequencies[word] ?? 0) + weight * (frequencies[word]?.[doc] ?? 0);
    tally.states |= state;
    tally.newest = Math.max(tally.newest, segment.created[doc] ?? 0);
    tally.hasChange ||= !!segment.changed?.[doc];
    tally.hasOnlyCopies &&= weight < 1;
    if (!(state & STATE.hasAllWords)) continue;
    count++;
    totals.failedCommands += Number(segment.failedCommands?.[doc]?.[0] ?? 0);
    if (segment.files)
      for (const file of segment.files[doc] ?? []) totals.files.set(file, (totals.files.get(file) ?? 0) + 1);
  }
  totals.total += count;
  if (count > 0) tally.counts.set(block.sessionId, (tally.counts.get(block.sessionId) ?? 0) + count);
}

export const noTotals = (): Totals => ({ total: 0, sessions: 0, failedCommands: 0, files: new Map() });

/** There is a tally for every session, including those without a result. */
export function tallySessions(blocks: ScoredBlock[]): { tallies: SessionTally[]; totals: Totals } {
  const totals = noTotals();
  const tallies = Array.from(blocksByTopSession(blocks), ([id, own]) => {
    const nothing = { length: 0, frequencies: [], states: 0, newest: 0, hasChange: false, hasOnlyCopies: true };
    const tally: SessionTally = { id, blocks: own, counts: new Map(), ...nothing };
    for (const block of own) addBlock(tally, totals, block);
    if (tally.counts.size > 0) totals.sessions++;
    return tally;
  });
  return { tallies, totals };
}
