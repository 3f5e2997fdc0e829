// Answers `read`: one turn with its tool calls, or without a turn, the start and the end of each.

import type { AgentRequests } from "../connection/agent-protocol";
import { plural } from "../format/plural";
import { describeCallFailure } from "../format/shown";
import { countTokens, cutToTokens, lengthWithin } from "../format/tokens";
import { iso } from "../format/units";
import { whyMessageIsWithheld } from "../privacy/agents";
import { describeReason } from "../privacy/local";
import { readTurnCounts, readTurns } from "../search/turn-numbers";
import { inBatches } from "../store/core/batches";
import { fullMessages } from "../store/core/messages";
import type { Message } from "../transcript/message";
import type { Session } from "../transcript/session";
import { citeSession, indented, line, localTime, nameOfTurn, nextPageNote, type Reply, toAnswer } from "./answer";
import { earlierSessionOf, findSession, type GivenPart, givenParts, Refusal, type Scope } from "./scope";

const TURNS_A_PAGE = 10;
const TOKENS = { page: 3000, input: 250, output: 400, prompt: 100, answer: 160 };
const MESSAGES_AT_ONCE = 20;

interface Entry {
  /** "User", "Agent", or a tool's name with how it failed. */
  speaker: string;
  text: string;
}

interface GivenTurn {
  turn: number;
  date: string;
  entries: Entry[];
  /** Why some or all of its messages are left out. */
  withheld: string[];
}

/** An error is usually at the end. */
function startAndEnd(text: string, tokens: number): string {
  if (lengthWithin(text, tokens) === text.length) return text;
  const length = lengthWithin(text, tokens / 2);
  const end = text.slice(Math.max(length, text.length - length));
  const cut = plural(text.length - length - end.length, "character");
  return `${text.slice(0, length)}\n[${cut} left out. A search finds words in them.]\n${cutToTokens(end.toWellFormed(), tokens)}`;
}

function entryOf(part: GivenPart, { about }: Message): Entry {
  if (part.type === "text") return { speaker: about?.role === "user" ? "User" : "Agent", text: part.text().trim() };
  const [failure, output] = [describeCallFailure(part.call), part.output().trim()];
  const text = cutToTokens(part.input(), TOKENS.input) + (output && `\n→ ${startAndEnd(output, TOKENS.output)}`);
  return { speaker: `Tool ${part.call.name}${failure ? ` (${failure})` : ""}`, text };
}

async function* partsOf(scope: Scope, session: Session, messages: Message[]): AsyncGenerator<[GivenPart[], Message]> {
  for (const batch of inBatches(messages, MESSAGES_AT_ONCE))
    for (const full of await fullMessages(
      scope.ctx.db,
      session.id,
      batch.map(({ id }) => id),
    ))
      yield [givenParts(scope, full, session), full.message];
}

/** A long text continues on the next page. Resolves with the page's entries, and whether more follow. */
async function pageOfTurn(
  scope: Scope,
  session: Session,
  messages: Message[],
  wanted: number,
): Promise<[Entry[], boolean]> {
  const entries: Entry[] = [];
  let [page, left] = [1, TOKENS.page];
  for await (const [parts, message] of partsOf(scope, session, messages))
    for (let { speaker, text } of parts.map((part) => entryOf(part, message)))
      while (text) {
        const isOnNextPage = left < TOKENS.page / 2 && lengthWithin(text, left) < text.length;
        if (isOnNextPage) [page, left] = [page + 1, TOKENS.page];
        if (page > wanted) return [entries, true];
        const piece = text.slice(0, lengthWithin(text, left));
        if (page === wanted) entries.push({ speaker, text: piece });
        [left, text] = [left - countTokens(speaker + piece), text.slice(piece.length)];
      }
  return [entries, false];
}

async function firstText(scope: Scope, session: Session, messages: Message[], tokens: number): Promise<Entry[]> {
  for await (const [parts, message] of partsOf(scope, session, messages)) {
    const [entry] = parts.filter(({ type }) => type === "text").map((part) => entryOf(part, message));
    if (entry?.text) return [{ ...entry, text: cutToTokens(entry.text, tokens) }];
  }
  return [];
}

async function outlineOfTurn(scope: Scope, session: Session, messages: Message[]): Promise<Entry[]> {
  const withText = (role: string): Message[] =>
    messages.filter(({ about, textTokens }) => about?.role === role && textTokens > 0);
  const [prompt, answer] = await Promise.all([
    firstText(scope, session, withText("user"), TOKENS.prompt),
    firstText(scope, session, withText("assistant").slice(-1), TOKENS.answer),
  ]);
  return [...prompt, ...answer];
}

function toTurn({ config }: Scope, session: Session, turn: number, messages: Message[], entries: Entry[]): GivenTurn {
  const reasons = new Set(messages.flatMap((message) => whyMessageIsWithheld(message, session, config) ?? []));
  return { turn, date: iso(messages[0]?.created ?? 0), entries, withheld: [...reasons].map(describeReason) };
}

const describeTurn = ({ turn, date, entries, withheld }: GivenTurn): string =>
  [
    line(`Turn ${turn} · ${localTime(date)}${withheld.length > 0 ? ` · left out: ${withheld.join(", ")}` : ""}`),
    ...entries.map(({ speaker, text }) => `${line(speaker)}:\n${indented(text)}`),
  ].join("\n");

export async function read(scope: Scope, request: Parameters<AgentRequests["read"]>[1]): Promise<Reply> {
  const { turn, page = 1 } = request;
  const session = await findSession(scope, request.session);
  const [counts, cited] = await Promise.all([readTurnCounts(scope.ctx.db, session.id), citeSession(scope, session)]);
  const [first, last] = turn ? [turn, turn] : [(page - 1) * TURNS_A_PAGE + 1, page * TURNS_A_PAGE];
  if (first > counts.total) throw new Refusal(`The session has only ${plural(counts.total, "turn")}.`);
  const turns: GivenTurn[] = [];
  let hasMore = last < counts.total && !turn;
  for (const [number, messages] of await readTurns(scope.ctx.db, session.id, counts, [first, last])) {
    const [entries, goesOn] = turn
      ? await pageOfTurn(scope, session, messages, page)
      : [await outlineOfTurn(scope, session, messages), false];
    if (turn && page > 1 && entries.length === 0) throw new Refusal(`That turn has no page ${page}.`);
    turns.push(toTurn(scope, session, number, messages, entries));
    hasMore ||= goesOn;
  }
  const nextPage = hasMore ? page + 1 : undefined;
  const continues = (await earlierSessionOf(scope, session))?.id;
  const paragraphs = [
    line(`“${cited.title}” · ${cited.agent} · session ${cited.session} · ${plural(counts.total, "turn")}`),
    continues ? line(`It continues session ${continues}.`) : "",
    turn
      ? ""
      : "These are each turn's prompt and last answer, shortened. Ask for a turn to see it with its tool calls.",
    ...turns.map(describeTurn),
    nextPageNote(nextPage),
  ];
  return {
    result: toAnswer("read", paragraphs, { ...cited, turnCount: counts.total, continues, turns, nextPage }),
    given: { turns: turns.map((one) => nameOfTurn({ ...cited, ...one })) },
  };
}
