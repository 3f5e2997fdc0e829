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
import { snippetOf } from "../search/results/snippet";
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
import {
  givenParts,
  isCallersSession,
  isProjectPrivate,
  likelySessions,
  mayRead,
  Refusal,
  type Scope,
  textIn,
} from "./scope";

const PAGE_SIZE = 6;
/** The same for every page, because the ranking shares this many rows among the sessions. */
const MAX_ROWS = 100;
const MESSAGES_OF_TURN = 3;
const MAX_MEMORIES = 3;
/** A session's further turns come after the best turns of all other sessions. */
const FIRST_TURNS_OF_SESSION = 2;

const LOOSE = "A loose match has only some of the words, or similar ones. Put a word in quotes to require it.";

interface Place {
  block: OpenBlock;
  index: number;
  turn: number;
  isLastTurn: boolean;
  hasAllWords: boolean;
}

interface Passage {
  speaker: "User" | "Agent" | "Tool";
  text: string;
}

/** A turn, with its best passage of the prompt, and of the rest. `read` is the best message. */
interface Match {
  read: ReadMessage<Place>;
  hasAllWords: boolean;
  passages: Passage[];
}

interface Hit extends Citation {
  /** Otherwise it has only some of them, or similar ones. */
  hasAllWords: boolean;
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

type FoundPassage = Passage & { hasAllWords: boolean };

/** Undefined if the message is withheld, or matched only by what is withheld of it. */
function passageIn(
  scope: Scope,
  search: Search,
  highlight: Highlighter,
  read: ReadMessage<Place>,
): FoundPassage | undefined {
  const { found, session, full } = read;
  // The caller's own question would be its best match.
  if (!mayRead(scope, session) || (found.isLastTurn && isCallersSession(scope, session))) return undefined;
  const parts = givenParts(scope, full, session);
  const calls = parts.flatMap((part) =>
    part.type === "call" ? `${part.call.name}: ${part.input()}\n${part.output()}` : [],
  );
  const author = full.message.about?.role === "user" ? "User" : "Agent";
  const all: Passage[] = [
    { speaker: author, text: textIn(parts) },
    { speaker: "Tool", text: calls.join("\n") },
  ];
  // A filter such as `has:edit` is about the calls.
  const given = (search.subject || search.files ? all.reverse() : all).filter(({ text }) => text);
  const { isEligible, hasAllWords } = search.words.match(toComparable(given.map(({ text }) => text).join("\n")));
  // The pattern for single words will do, and compiles in a fraction of the time of the one for phrases.
  const [best] = given
    .map((one) => ({ ...one, ...highlight(one.text, false) }))
    .sort((a, b) => b.found.length - a.found.length);
  if (!best || !(hasAllWords || (isEligible && !found.hasAllWords && best.found.length > 0))) return undefined;
  return { speaker: best.speaker, text: snippetOf(best.text, best.matcher), hasAllWords };
}

function matchOf(
  reads: ReadMessage<Place>[],
  passageOf: (read: ReadMessage<Place>) => FoundPassage | undefined,
): Match | [] {
  const bySide = new Map<boolean, FoundPassage & { read: ReadMessage<Place> }>();
  for (const read of reads) {
    const isPrompt = read.full.message.about?.role === "user";
    const passage = bySide.has(isPrompt) ? undefined : passageOf(read);
    if (passage) bySide.set(isPrompt, { ...passage, read });
  }
  const [[best], inOrder] = [bySide.values(), [true, false].flatMap((isPrompt) => bySide.get(isPrompt) ?? [])];
  const passages = inOrder.map(({ speaker, text }) => ({ speaker, text }));
  return best ? { read: best.read, hasAllWords: inOrder.some((one) => one.hasAllWords), passages } : [];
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
      ...batch.flatMap((places) => matchOf(readsOf(places), (read) => passageIn(scope, search, highlight, read))),
    );
  }
  return [matches.slice(0, count), matches.length > count];
}

async function hitsOf(scope: Scope, matches: Match[]): Promise<Hit[]> {
  const cited = await readTitles(
    scope,
    matches.map(({ read }) => read.session),
  );
  return matches.map(({ read: { session, found, full }, hasAllWords, passages }) => ({
    ...cite(cited(session), found.turn, full.message.created),
    hasAllWords,
    passages,
  }));
}

const describeHit = (hit: Hit): string =>
  [
    headingOf(hit) + (hit.hasAllWords ? "" : " · loose match"),
    ...hit.passages.map(({ speaker, text }) => indented(`${speaker}: ${text}`)),
  ].join("\n");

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
    ...(turns.some(({ hasAllWords }) => !hasAllWords) ? [LOOSE] : []),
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
