// Answers `search`. The index ranks the unmasked text, so each result is checked again on the text that may be given.
// No count or spelling correction is reported, since those could tell of text that is withheld.

import type { AgentRequests } from "../connection/agent-protocol";
import { MEMORY_SERVER } from "../destinations/registry";
import { toComparable } from "../query/syntax";
import { type ReadMessage, readFound } from "../search/find-messages";
import { STATE } from "../search/matching/match-segment";
import type { OpenBlock } from "../search/matching/open-segments";
import { parseSearch, type Search } from "../search/query";
import type { RankedSession } from "../search/ranking/rank-sessions";
import { createHighlighter, type Highlighter } from "../search/results/highlights";
import { passageAt, snippetOf } from "../search/results/snippet";
import { rankAll } from "../search/searcher";
import { countTurns, type TurnCounts, turnOfDoc } from "../search/turn-numbers";
import type { SessionId } from "../transcript/ids";
import {
  type Citation,
  cite,
  headingOf,
  indented,
  line,
  nameOfTurn,
  nextPageNote,
  type Reply,
  readTitles,
  toAnswer,
} from "./answer";
import { type GivenMemory, giveMemory, matchingMemories, quoteMemory } from "./memories";
import { givenParts, isCallersSession, isProjectPrivate, likelySessions, mayRead, Refusal, type Scope } from "./scope";

const PAGE_SIZE = 6;
/** The same for every page, because the ranking shares this many rows among the sessions. */
const MAX_ROWS = 100;
const MESSAGES_OF_TURN = 3;
const MAX_MEMORIES = 3;
/** A session's further turns come after the best turns of all other sessions. */
const FIRST_TURNS_OF_SESSION = 2;

interface Place {
  block: OpenBlock;
  index: number;
  turn: number;
  isLastTurn: boolean;
  hasAllWords: boolean;
}

interface Passage {
  speaker: "User" | "Agent";
  text: string;
}

/** A turn, with its best passage by each speaker. `read` is the best message. */
interface Match {
  read: ReadMessage<Place>;
  passages: Passage[];
}

interface Hit extends Citation {
  passages: Passage[];
}

/** Yields each turn's best messages. It is lazy, because most sessions are never reached. */
function* turnsIn(ranked: RankedSession[]): Generator<Place[], void> {
  const later: Place[][] = [];
  for (const { tally, docs } of ranked) {
    const [counts, byTurn] = [new Map<SessionId, TurnCounts>(), new Map<string, Place[]>()];
    for (const { scored, index, state } of docs) {
      const { block } = scored;
      const turns = counts.get(block.sessionId) ?? countTurns(tally.blocks, block.sessionId);
      counts.set(block.sessionId, turns);
      const turn = turnOfDoc(turns, scored, index);
      const place = {
        block,
        index,
        turn,
        isLastTurn: turn === turns.total,
        hasAllWords: !!(state & STATE.hasAllWords),
      };
      const key = `${block.sessionId} ${turn}`;
      byTurn.set(key, [...(byTurn.get(key) ?? []), place].slice(0, MESSAGES_OF_TURN));
    }
    yield* [...byTurn.values()].slice(0, FIRST_TURNS_OF_SESSION);
    later.push(...[...byTurn.values()].slice(FIRST_TURNS_OF_SESSION));
  }
  yield* later;
}

/** Undefined if the message is withheld, or matched only by what is withheld of it. */
function snippetFor(
  scope: Scope,
  search: Search,
  highlight: Highlighter,
  read: ReadMessage<Place>,
): string | undefined {
  const { found, session, full } = read;
  // The caller's own question would be its best match.
  if (!mayRead(scope, session) || (found.isLastTurn && isCallersSession(scope, session))) return undefined;
  const text = givenParts(scope, full, session)
    .map((part) => (part.type === "text" ? part.text() : `${part.call.name}: ${part.input()}\n${part.output()}`))
    .join("\n");
  if (!text.trim()) return undefined;
  if (search.words.needed.length === 0) return passageAt(text, 0);
  const { isEligible, hasAllWords } = search.words.match(toComparable(text));
  // The pattern for single words will do, and compiles in a fraction of the time of the one for phrases.
  const { found: words, matcher } = highlight(text, false);
  const isMatch = hasAllWords || (isEligible && !found.hasAllWords && words.length > 0);
  return isMatch ? snippetOf(text, matcher) : undefined;
}

function matchOf(reads: ReadMessage<Place>[], snippet: (read: ReadMessage<Place>) => string | undefined): Match | [] {
  const [passages, given] = [new Map<Passage["speaker"], string>(), [] as ReadMessage<Place>[]];
  for (const read of reads) {
    const speaker = read.full.message.about?.role === "user" ? "User" : "Agent";
    const text = passages.has(speaker) ? undefined : snippet(read);
    if (!text) continue;
    passages.set(speaker, text);
    given.push(read);
  }
  const inOrder = [...passages]
    .map(([speaker, text]) => ({ speaker, text }))
    .sort((a) => (a.speaker === "User" ? -1 : 1));
  return given[0] ? { read: given[0], passages: inOrder } : [];
}

/** The best `count` turns, and whether there are more. */
async function findMatches(scope: Scope, search: Search, count: number): Promise<[Match[], boolean]> {
  const { ctx, config } = scope;
  const likely = new Set(await likelySessions(scope));
  const { words, ranked } = await rankAll({ db: ctx.db, search, config, isWanted: (id) => likely.has(id) }, MAX_ROWS);
  const [highlight, turns, matches] = [createHighlighter(search, words), turnsIn(ranked), [] as Match[]];
  while (matches.length <= count) {
    const batch = Array.from({ length: count + 1 - matches.length }, () => turns.next().value ?? []);
    if (batch.flat().length === 0) break;
    const reads = await readFound(ctx.db, batch.flat());
    const readsOf = (places: Place[]): ReadMessage<Place>[] => reads.filter(({ found }) => places.includes(found));
    matches.push(
      ...batch.flatMap((places) => matchOf(readsOf(places), (read) => snippetFor(scope, search, highlight, read))),
    );
  }
  return [matches.slice(0, count), matches.length > count];
}

async function hitsOf(scope: Scope, matches: Match[]): Promise<Hit[]> {
  const cited = await readTitles(
    scope,
    matches.map(({ read }) => read.session),
  );
  return matches.map(({ read: { session, found, full }, passages }) => ({
    ...cite(cited(session), found.turn, full.message.created),
    passages,
  }));
}

const describeHit = (hit: Hit): string =>
  [headingOf(hit), ...hit.passages.map(({ speaker, text }) => indented(`${speaker}: ${text}`))].join("\n");

async function findMemories(scope: Scope, { terms, hasKeys, words }: Search): Promise<GivenMemory[]> {
  const query = terms.flatMap(({ typed, negated }) => (negated ? [] : typed)).join(" ");
  const given: GivenMemory[] = [];
  // The filter keys are about messages.
  for (const memory of hasKeys ? [] : (await matchingMemories(scope, query)).slice(0, 4 * MAX_MEMORIES)) {
    const one = given.length < MAX_MEMORIES && (await giveMemory(scope, memory));
    if (one && words.match(toComparable(one.text)).isEligible) given.push(one);
  }
  return given;
}

export async function search(
  scope: Scope,
  { query, page = 1 }: Parameters<AgentRequests["search"]>[1],
): Promise<Reply> {
  const parsed = parseSearch(query, scope.ctx.now());
  if (parsed.words.needed.length === 0 && !parsed.hasKeys) throw new Refusal("Give some words to search for.");
  const [[matches, hasMore], memories] = await Promise.all([
    findMatches(scope, parsed, Math.min(page * PAGE_SIZE, MAX_ROWS * MESSAGES_OF_TURN)),
    page === 1 ? findMemories(scope, parsed) : [],
  ]);
  const turns = await hitsOf(scope, matches.slice((page - 1) * PAGE_SIZE));
  const nextPage = hasMore ? page + 1 : undefined;
  const notes = [
    ...parsed.hints,
    ...(isProjectPrivate(scope) ? ["This project is private, so its sessions are not searched."] : []),
    ...(turns.length === 0
      ? [page > 1 ? "There are no more results." : "No turn in this project's history matches."]
      : []),
  ];
  const paragraphs = [
    notes.map(line).join("\n"),
    ...turns.map(describeHit),
    memories.map(quoteMemory).join("\n"),
    nextPageNote(nextPage),
  ];
  return {
    result: toAnswer("search", paragraphs, { turns, memories, notes, nextPage }),
    given: { turns: turns.map(nameOfTurn), memories: memories.map(({ uri }) => MEMORY_SERVER.memoryLabel(uri)) },
  };
}
