// The state that the reader keeps between Codex's lines, and how it groups lines into messages.

import { numberField } from "../../connection/fields";
import type { Role } from "../../transcript/facts";
import { isId, type SessionId } from "../../transcript/ids";
import type { Line, MessageRef, Patcher } from "../jsonl/reader";

export interface Answer {
  id: string;
  isSummary: boolean;
  hasUsage: boolean;
  /** The answer began with a text that no event showed. */
  isUnshown?: boolean;
  /** The number of parts of each kind. */
  parts: Map<string, number>;
}

export interface State {
  id?: SessionId;
  isSubagent?: boolean;
  /** Lines with a lower ordinal are copied from the parent session. */
  ownFrom?: number;
  /** The session is a legacy fork or subagent, and begins with a copy of its origin. */
  holdsCopy?: boolean;
  isScripted?: boolean;
  /** The time of the latest line. */
  time: number;
  model?: string;
  provider?: string;
  /** The service tier that the session's settings ask for. */
  tier?: string;
  prompt?: string;
  /** The times of the prompts that have not been undone, oldest first. */
  prompts: number[];
  /** The latest message, if it is an answer in the current turn. */
  answer?: Answer;
  /** The id of the message that made each call, by call id. */
  calls: Map<string, string>;
  turn?: string;
  /** The id from the latest turn's start event. A legacy file gives it only there. */
  turnId?: string;
  /** Recalls that arrived before their prompt. */
  earlyRecalls: Line[];
  /** The number of this turn's texts seen as events, minus the number seen as response items. */
  shownAhead: number;
  /** Whether any prompt has had an event. `hasUnshownPrompt` means that a prompt's response item is waiting for one. */
  showsPrompts?: boolean;
  hasUnshownPrompt?: boolean;
  /** The id of each turn's latest script call, by turn id. */
  scripts: Map<string | undefined, string>;
  /** The responses whose usage has been counted. */
  responses: Map<string, true>;
  /** The running total of tokens, for a file that has no usage records. */
  total?: number;
  /** The time of the last generated id, and the number of ids generated for that time. */
  madeUp: [time: number, count: number];
}

export const begin = (): State => ({
  time: 0,
  prompts: [],
  earlyRecalls: [],
  shownAhead: 0,
  calls: new Map(),
  scripts: new Map(),
  responses: new Map(),
  madeUp: [0, 0],
});

export interface LineContext {
  state: State;
  sessionId: SessionId;
  /** The line without its internal metadata. */
  line: Line;
  payload: Line;
  time: number;
  patcher: Patcher;
}

/**
 * Legacy files have no ids, and Codex invents some when it migrates them. It keeps the times, so our ids are derived
 * from those.
 */
function idFor({ state, time }: LineContext, reportedId: unknown): string {
  if (isId(reportedId) && !/^item-\d+$/.test(reportedId)) return reportedId;
  const [last, count] = state.madeUp;
  state.madeUp = [time, last === time ? count + 1 : 0];
  return `t${time}-${state.madeUp[1]}`;
}

export function openMessage(context: LineContext, role: Role, reportedId: unknown, info: object = {}): MessageRef {
  const { state, sessionId, line, time, patcher } = context;
  const message = { sessionId, id: idFor(context, reportedId) };
  const replyTo = role === "user" ? undefined : state.prompt;
  const fromScript = (role === "user" && state.isScripted && !state.prompt) || undefined;
  const place = { ordinal: numberField(line, "ordinal"), turnId: state.turnId, replyTo };
  patcher.open(message, time, { role, created: time, ...place, fromScript, ...info });
  state.answer = undefined;
  if (role === "user") {
    state.prompt = message.id;
    state.shownAhead = 0;
    state.prompts = [...state.prompts.slice(-999), time];
  }
  return message;
}

export function openAnswer(context: LineContext, reportedId: unknown, isSummary = false): Answer {
  const { model, provider } = context.state;
  const message = openMessage(context, "assistant", reportedId, { model, provider });
  const { id } = message;
  // A summary also marks the boundary of its compaction.
  if (isSummary) context.patcher.amend(message, { summary: true, replyTo: id });
  context.state.answer = { id, isSummary, hasUsage: false, parts: new Map() };
  return context.state.answer;
}

/** The answer that the model's next text or call belongs to. A response ends once it has both content and usage. */
export function answerFor(context: LineContext, reportedId: unknown): Answer {
  const { answer } = context.state;
  const isOpen = answer && !answer.isSummary && !(answer.hasUsage && answer.parts.size > 0);
  return isOpen ? answer : openAnswer(context, reportedId);
}

/** Parts of each kind are numbered separately, because Codex's migration may merge an answer's reasoning parts. */
export function addTextPart(
  { sessionId, line, time, patcher }: LineContext,
  { id, parts }: Answer,
  kind: string,
): void {
  const count = parts.get(kind) ?? 0;
  parts.set(kind, count + 1);
  patcher.add({ sessionId, id }, `${id}.${kind}${count}`, time, { said: line });
}
