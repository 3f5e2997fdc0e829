// Reads the messages about which the index is unsure, and corrects their states.

import { toComparable } from "../../query/syntax";
import type { Config } from "../../settings/settings";
import type { Database } from "../../store/core/database";
import type { SessionId } from "../../transcript/ids";
import type { Search } from "../query";
import { BLOCKS_AT_ONCE, docsPassingKeys, readBlocks, readTexts } from "../read-docs";
import { STATE } from "./match-segment";
import type { OpenBlock, SessionFilter } from "./open-segments";

/** A query that more sessions than this contain exactly is a common expression, which does not single out any. */
export const MAX_SESSIONS_IF_RARE = 20;

/** A block, with its part of the arrays that its segment has for each message. */
export interface MatchedBlock {
  block: OpenBlock;
  states: Uint8Array;
  hasSomeWord: Uint8Array;
  /** The index showed that none of its messages is a result, so `states` need not be looked at. */
  isRuledOut: boolean;
}

export interface SearchContext {
  db: Database;
  search: Search;
  config: Config;
  isWanted?: SessionFilter;
}

const countWith = ({ states, isRuledOut }: MatchedBlock, bit: number): number =>
  isRuledOut ? 0 : states.reduce((count, state) => (state & bit ? count + 1 : count), 0);

export function hasState({ states, isRuledOut }: MatchedBlock, bit: number): boolean {
  if (!isRuledOut) for (let i = 0; i < states.length; i++) if ((states[i] ?? 0) & bit) return true;
  return false;
}

const UNSURE = STATE.isUndecided | STATE.mayHaveLiteral;

export async function verifyBlocks({ db, search, config }: SearchContext, blocks: MatchedBlock[]): Promise<void> {
  const read = await readBlocks(
    db,
    blocks.map(({ block }) => block),
  );
  const passing = await Promise.all(read.map(async (docs) => (docs ? docsPassingKeys(db, search, docs, config) : [])));
  const unsure = blocks.flatMap((matched, i) =>
    (passing[i] ?? []).flatMap(([n, { id }]) => ((matched.states[n] ?? 0) & UNSURE ? { ...matched, n, id } : [])),
  );
  const texts = await readTexts(
    db,
    search.terms.length > 0 ? unsure.map(({ block, id }) => [block.sessionId, id]) : [],
  );
  for (const { states } of blocks) for (const [n, state] of states.entries()) if (state & UNSURE) states[n] = 0;
  for (const [i, { states, hasSomeWord, n }] of unsure.entries()) {
    const { isEligible, hasAllWords, hasLiteral } = search.words.match(toComparable(texts[i] ?? ""));
    if (hasAllWords) states[n] = STATE.isResult | STATE.hasAllWords | (hasLiteral ? STATE.hasLiteral : 0);
    else if (isEligible && hasSomeWord[n]) states[n] = STATE.isResult;
  }
}

/**
 * Looks for the query as typed, and yields after each batch of blocks. It stops once the query is known to be common,
 * and for each session once that has as many exact matches as can be shown.
 */
export async function* findLiteral(
  context: SearchContext,
  blocks: MatchedBlock[],
  limit: number,
): AsyncGenerator<void> {
  const [found, unread] = [new Map<SessionId, number>(), new Map<SessionId, MatchedBlock[]>()];
  function noteFound(matched: MatchedBlock): void {
    const [{ sessionId }, count] = [matched.block, countWith(matched, STATE.hasLiteral)];
    if (count > 0) found.set(sessionId, (found.get(sessionId) ?? 0) + count);
  }
  for (const matched of blocks) {
    const { sessionId } = matched.block;
    if (!hasState(matched, STATE.mayHaveLiteral)) noteFound(matched);
    else if (!unread.get(sessionId)?.push(matched)) unread.set(sessionId, [matched]);
  }
  const enough = Math.min(limit / unread.size, unread.size > 3 ? 3 : limit);
  while (unread.size > 0 && found.size <= MAX_SESSIONS_IF_RARE) {
    const [batch, each] = [[] as MatchedBlock[], Math.ceil(BLOCKS_AT_ONCE / unread.size)];
    for (const [id, waiting] of unread) {
      if ((found.get(id) ?? 0) >= enough || waiting.length === 0) unread.delete(id);
      else if (batch.push(...waiting.splice(-each)) >= BLOCKS_AT_ONCE) break;
    }
    await verifyBlocks(context, batch);
    batch.forEach(noteFound);
    yield;
  }
}
