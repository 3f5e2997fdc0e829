// Decides for each message of a segment whether it is a result of a search, as far as the index can tell.

import type { Term } from "../../query/syntax";
import type { Config } from "../../settings/settings";
import { type FieldFilter, fieldPrefix } from "../fields";
import { postingsSizeStartingWith, termAt, termsStartingWith } from "../index/dictionary";
import { forEachPosting } from "../index/postings";
import { tokensOf } from "../index/tokens";
import type { Candidate, Search } from "../query";
import { type Answers, MAYBE, NO, requirePhrase, YES } from "./find-phrase";
import type { OpenSegment } from "./open-segments";

/** The bits of a message's state. */
export const STATE = {
  /** It passes the keys, the quoted phrases and the negations, and has some of the words. */
  isResult: 1,
  hasAllWords: 2,
  hasLiteral: 4,
  /** It is a result, and may have the query as typed. Its text is read only if that could change the order. */
  mayHaveLiteral: 8,
  /** Its text or its row must be read. Until then it is no result. */
  isUndecided: 16,
};

/** For each message, the values of a field that a filter accepts. Most have none. */
export type FieldValues = (string[] | undefined)[];

export async function readFieldValues(open: OpenSegment, filter: FieldFilter, config: Config): Promise<FieldValues> {
  const prefix = fieldPrefix(filter.field);
  const accepted = termsStartingWith(open.segment, prefix)
    .map((term) => ({ term, value: termAt(open.segment, term).slice(prefix.length) }))
    .filter(({ value }) => filter.accepts(value, config));
  const values: FieldValues = new Array(open.segment.flags.length);
  for (const [i, postings] of (await open.read(accepted.map(({ term }) => term))).entries()) {
    const only = [accepted[i]?.value ?? ""];
    forEachPosting(postings, (doc) => (values[doc] = values[doc]?.concat(only) ?? only));
  }
  return values;
}

/** If the keys need the messages' rows, every message may pass. */
async function docsPassingKeysIn(open: OpenSegment, search: Search, config: Config): Promise<Answers> {
  const { created } = open.segment;
  const answers: Answers = new Uint8Array(created.length);
  for (const { firstDoc, docs } of open.blocks) answers.fill(search.needsRows ? MAYBE : YES, firstDoc, firstDoc + docs);
  if (search.needsRows || !search.hasKeys) return answers;
  const values = await Promise.all(search.filters.map((filter) => readFieldValues(open, filter, config)));
  let doc = 0;
  const candidate: Candidate = { created: 0, has: (filter) => !!values[search.filters.indexOf(filter)]?.[doc] };
  for (; doc < answers.length; doc++) {
    candidate.created = created[doc] ?? 0;
    if (!search.passes(candidate)) answers[doc] = NO;
  }
  return answers;
}

/** The rarest term goes first, because it leaves the fewest messages for the others to decide. */
async function havingAll(open: OpenSegment, terms: Pick<Term, "text">[], among: Answers): Promise<Answers> {
  const answers = among.slice();
  const sizeOf = (text: string): number =>
    Math.min(...tokensOf(text).map((token) => postingsSizeStartingWith(open.segment, token)), Number.MAX_VALUE);
  const sized = terms.map(({ text }) => ({ text, size: sizeOf(text) }));
  for (const { text } of sized.sort((a, b) => a.size - b.size)) await requirePhrase(open, text, answers);
  return answers;
}

function stateOf(eligible: number, needed: number, literal: number, hasSomeWord: boolean): number {
  if (eligible !== YES)
    return literal !== NO || (eligible === MAYBE && (needed || hasSomeWord)) ? STATE.isUndecided : 0;
  if (needed === MAYBE) return STATE.isUndecided;
  if (needed === NO) return hasSomeWord ? STATE.isResult : 0;
  return STATE.isResult | STATE.hasAllWords | (literal === NO ? 0 : STATE.mayHaveLiteral);
}

/** Each is among the messages of the one before it. Negations are not applied yet. */
interface WordAnswers {
  /** It passes the keys, and has the quoted phrases. */
  eligible: Answers;
  /** It has all the words. */
  needed: Answers;
  asTyped: Answers | undefined;
}

export async function matchWords(open: OpenSegment, search: Search, config: Config): Promise<WordAnswers> {
  const { terms, literal } = search;
  const wanted = (isQuoted: boolean): Term[] =>
    terms.filter(({ negated, quoted }) => !negated && !!quoted === isQuoted);
  const eligible = await havingAll(open, wanted(true), await docsPassingKeysIn(open, search, config));
  const needed = await havingAll(open, wanted(false), eligible);
  const asTyped = literal === undefined ? undefined : await havingAll(open, [{ text: literal }], needed);
  return { eligible, needed, asTyped };
}

/** `hasSomeWord` marks the messages that have a form of some word of the query. Resolves with each message's state. */
export async function statesOf(
  open: OpenSegment,
  { terms }: Search,
  { eligible, needed, asTyped }: WordAnswers,
  hasSomeWord: Uint8Array,
): Promise<Uint8Array> {
  for (const term of terms.filter(({ negated }) => negated)) {
    const among = eligible.map((answer, doc) => (answer && (needed[doc] || hasSomeWord[doc]) ? YES : NO));
    const unwanted = await havingAll(open, [term], among);
    for (let doc = 0; doc < eligible.length; doc++)
      eligible[doc] = Math.min(eligible[doc] ?? NO, YES - (unwanted[doc] ?? NO));
  }
  const states = new Uint8Array(eligible.length);
  for (let doc = 0; doc < states.length; doc++)
    if (needed[doc] || hasSomeWord[doc])
      states[doc] = stateOf(eligible[doc] ?? NO, needed[doc] ?? NO, asTyped?.[doc] ?? NO, hasSomeWord[doc] === 1);
  return states;
}
