// Reads the messages that the ranking chose, and describes them for a reader.

import { projectFolderOf } from "../../privacy/projects";
import { agentWith } from "../../sources/agents";
import { getSessions } from "../../store/core/sessions";
import type { Role } from "../../transcript/facts";
import type { SessionId } from "../../transcript/ids";
import { type Session, titleOf } from "../../transcript/session";
import type { DocFields, SearchDoc } from "../doc";
import { STATE } from "../matching/match-segment";
import type { SearchContext } from "../matching/verify";
import { missingWords, type QueryWord } from "../ranking/query-words";
import type { RankedSession } from "../ranking/rank-sessions";
import type { DocPlace, RankedDoc } from "../ranking/rank-turns";
import { createHighlighter, type Highlighter, type Highlights } from "./highlights";
import { type Quotable, withOriginsFirst } from "./pasted";
import { type DocsByBlock, readHitDocs, type WantedDocs } from "./read-hit-docs";
import { passageAt, snippetOf } from "./snippet";

/** The most passages of a turn that are looked for in other results: its prompt, and its last answers. */
const MAX_PASSAGES = 4;

export interface Hit extends Highlights {
  sessionId: SessionId;
  id: string;
  created: number;
  role: Role | undefined;
  isCopy: boolean;
  /** The message is not in its group's own session. */
  isInSubagent: boolean;
  hasAllWords: boolean;
  snippet: string;
  /** The start of its turn's prompt, unless it is that prompt. */
  prompt: string | undefined;
  /** The files that the query asks about. */
  files: { path: string; changed: boolean }[];
}

/** A session with its subagents. */
export interface Group {
  sessionId: SessionId;
  title: string;
  /** The folder by which the session's project is named. */
  home: string;
  agent: string;
  branch: string | undefined;
  isSubagent: boolean;
  /** The number of messages that have all the words, including those not in `hits`. */
  count: number;
  /** The session or the subagents that those messages are in. */
  countedIn: SessionId[];
  /** The words of the query that none of its messages has in any form. */
  missing: string[];
  /** Its best message repeats the conversation of a result above it. */
  isQuote: boolean;
  hits: Hit[];
}

const docAt = (read: DocsByBlock, place?: DocPlace): SearchDoc | undefined =>
  place && read.get(place.scored.block)?.[place.index];

const saidIn = ({ head, text }: SearchDoc): string => text.slice(0, head.said);
const receivedIn = ({ head, text }: SearchDoc): string => (head.role === "user" ? text : text.slice(head.said));

function hitOf(highlight: Highlighter, read: DocsByBlock, top: Session, ranked: RankedDoc): Hit[] {
  const [doc, prompt] = [docAt(read, ranked), docAt(read, ranked.turn.prompt)];
  if (!doc) return [];
  const { sessionId } = ranked.scored.block;
  const { head, text } = doc;
  const hasAllWords = !!(ranked.state & STATE.hasAllWords);
  const highlights = highlight(text, hasAllWords);
  const files = ranked.scored.segment.files?.[ranked.scored.block.firstDoc + ranked.index] ?? [];
  return [
    {
      sessionId,
      id: head.id,
      created: head.created,
      role: head.role,
      isCopy: head.isCopy,
      isInSubagent: sessionId !== top.id,
      hasAllWords,
      ...highlights,
      snippet: snippetOf(text, highlights.matcher),
      prompt: prompt && prompt !== doc ? passageAt(saidIn(prompt) || prompt.text, 0) : undefined,
      files: files.map((path) => ({ path, changed: head.changed.includes(path) })),
    },
  ];
}

/** The indexes of the last messages that say something in the rest of a turn. */
function lastAnswersAfter(heads: DocFields[], index: number): number[] {
  const later = [...heads.entries()].slice(index + 1);
  const end = later.findIndex(([, head]) => head.beginsTurn);
  return (end < 0 ? later : later.slice(0, end))
    .flatMap(([i, head]) => (head.said > 0 ? i : []))
    .slice(2 - MAX_PASSAGES);
}

function quotableOf(read: DocsByBlock, best: RankedDoc | undefined): Quotable {
  const [doc, prompt] = [docAt(read, best), docAt(read, best?.turn.prompt)];
  if (!best || !doc) return { created: 0, passages: [], received: "" };
  const docs = read.get(best.scored.block) ?? [];
  const lastAnswers = lastAnswersAfter(
    docs.map(({ head }) => head),
    best.index,
  ).flatMap((i) => docs[i] ?? []);
  return {
    created: doc.head.created,
    passages: [...new Set([prompt ?? doc, doc, ...lastAnswers])].map(saidIn),
    received: [...new Set([prompt ?? doc, doc])].map(receivedIn).join("\n"),
  };
}

export async function readGroups(
  context: SearchContext,
  words: QueryWord[],
  ranked: RankedSession[],
): Promise<Group[]> {
  const places = ranked.flatMap(({ docs }) => docs).flatMap((doc) => [doc, doc.turn.prompt ?? doc]);
  const ids = ranked.map(({ tally }) => tally.id);
  const bests = words.length > 0 ? ranked.flatMap(({ docs }) => docs[0] ?? []) : [];
  const wanted = [
    ...places.map(({ scored, index }): WantedDocs => [scored.block, () => [index]]),
    ...bests.map(({ scored, index }): WantedDocs => [scored.block, (heads) => lastAnswersAfter(heads, index)]),
  ];
  const [read, sessions] = await Promise.all([readHitDocs(context.db, wanted), getSessions(context.db, ids)]);
  const sessionsById = new Map(sessions.map((session) => [session.id, session]));
  const highlight = createHighlighter(context.search, words);
  const described = ranked.flatMap(({ tally, docs }) => {
    const session = sessionsById.get(tally.id);
    const hits = session ? docs.flatMap((doc) => hitOf(highlight, read, session, doc)) : [];
    if (!session || hits.length === 0) return [];
    const count = [...tally.counts.values()].reduce((sum, one) => sum + one, 0);
    const group = {
      sessionId: session.id,
      title: titleOf(session),
      home: projectFolderOf(session, context.config),
      agent: agentWith(session.format).agent,
      branch: session.about?.branch,
      isSubagent: !!session.parentId,
      count,
      countedIn: [...tally.counts.keys()],
      missing: count > 0 ? [] : missingWords(context.search.terms, words, tally.frequencies),
      hits,
    };
    return { group, ...quotableOf(read, docs[0]) };
  });
  const ordered = words.length > 0 ? withOriginsFirst(described) : described.map((one) => ({ ...one, isQuote: false }));
  return ordered.map(({ group, isQuote }) => ({ ...group, isQuote }));
}
