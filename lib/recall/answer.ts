// Lays out an answer. Keptlog's own lines begin at the margin, and quoted text is indented or follows a label, so it
// cannot pose as one of them.

import type { Answer } from "../connection/agent-protocol";
import { cutToTokens } from "../format/tokens";
import { iso } from "../format/units";
import { agentWith } from "../sources/agents";
import { fullMessagesAt } from "../store/core/messages";
import { speakerTextsIn } from "../transcript/blocks";
import type { SessionId } from "../transcript/ids";
import type { FullMessage } from "../transcript/message";
import { escapeTags, QUOTATION_END, type QuotationKind, quotation, quotationStart } from "../transcript/quotations";
import { type Session, titleOf } from "../transcript/session";
import { givenParts, masked, type Scope, textIn } from "./scope";

const TITLE_TOKENS = 30;

/** An answer, and for the log, a name for each thing in it. */
export interface Reply<Result = Answer> {
  result: Result;
  given: { turns?: string[]; memories?: string[]; briefs?: string[] };
}

export interface CitedSession {
  session: SessionId;
  title: string;
  agent: string;
}

export interface Citation extends CitedSession {
  turn: number;
  /** In ISO 8601. */
  date: string;
}

export const oneLine = (text: string, tokens: number): string => cutToTokens(text.replace(/\s+/g, " ").trim(), tokens);

export const indented = (text: string): string => escapeTags(text.replace(/\r\n?/g, "\n").replace(/^(?=.)/gm, "  "));

/** An agent writes the title from the first prompt. So if any of that is withheld, what remains of it is the title. */
function citeWith(scope: Scope, session: Session, first: FullMessage | undefined): CitedSession {
  const given = first ? textIn(givenParts(scope, first, session)) : "";
  const isWhole = !first || !!session.name || given === speakerTextsIn(first.blocks).join("\n").trim();
  const title = oneLine(isWhole ? masked(scope, titleOf(session)) : given, TITLE_TOKENS) || "Untitled session";
  return { session: session.id, title, agent: agentWith(session.format).agent };
}

/** Resolves with a function that cites any of these sessions. */
export async function readTitles(scope: Scope, sessions: Session[]): Promise<(session: Session) => CitedSession> {
  const distinct = [...new Map(sessions.map((session) => [session.id, session])).values()];
  const firsts = await fullMessagesAt(
    scope.ctx.db,
    distinct.map(({ id, opening }) => [id, opening?.id ?? ""]),
  );
  return (session) => citeWith(scope, session, firsts[distinct.findIndex(({ id }) => id === session.id)]);
}

export const citeSession = async (scope: Scope, session: Session): Promise<CitedSession> =>
  (await readTitles(scope, [session]))(session);

export const cite = (cited: CitedSession, turn: number, time: number): Citation => ({
  ...cited,
  turn,
  date: iso(time),
});

const LOCAL_TIME = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });

/** Such as "2027-01-04 15:40". */
export const localTime = (date: string): string => LOCAL_TIME.format(new Date(date));

export const nameOfTurn = ({ session, turn }: Pick<Citation, "session" | "turn">): string =>
  `session ${session}, turn ${turn}`;

export const nameOfBrief = ({ id }: Session): string => `the brief of session ${id}`;

/** Keptlog's own sentence, with a title or a path in it. */
export const line = (text: string): string => escapeTags(text.replace(/\s+/g, " "));

export const headingOf = (citation: Citation): string =>
  line(`${localTime(citation.date)} · ${citation.agent} · “${citation.title}” · ${nameOfTurn(citation)}`);

export const nextPageNote = (nextPage: number | undefined): string =>
  nextPage ? `There is more, on page ${nextPage}.` : "";

/** `paragraphs` must be escaped, as the functions above do. Empty ones are left out. */
export function toAnswer(kind: QuotationKind, paragraphs: string[], data: object): Answer {
  const escaped = JSON.parse(JSON.stringify(data), (_, value) =>
    typeof value === "string" ? escapeTags(value) : value,
  );
  return {
    text: quotation(kind, paragraphs.filter(Boolean).join("\n\n")),
    json: { quotationStart: quotationStart(kind), ...escaped, quotationEnd: QUOTATION_END },
  };
}
