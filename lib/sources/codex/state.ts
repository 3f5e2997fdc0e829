// What is remembered between Codex's lines, and how they are gathered into messages.

import { numberField } from "../../connection/fields";
import type { Role } from "../../transcript/facts";
import { isId, type SessionId } from "../../transcript/ids";
import type { Line, MessageRef, Patcher } from "../journal";

export interface Answer {
  id: string;
  isSummary: boolean;
  hasUsage: boolean;
  /** It began with a text that no event showed. */
  isUnshown?: boolean;
  /** How many parts of each kind it has. */
  parts: Map<string, number>;
}

export interface State {
  id?: SessionId;
  isSubagent?: boolean;
  /** Lines with a lower ordinal are a copy of the parent's. */
  ownFrom?: number;
  /** It is a legacy fork or subagent, and begins with a copy of its origin. */
  holdsCopy?: boolean;
  isScripted?: boolean;
  /** Of the latest line. */
  time: number;
  model?: string;
  provider?: string;
  prompt?: string;
  /** The times of the prompts that stand, the latest last. */
  prompts: number[];
  /** The latest message, if it is an answer of the turn that is going on. */
  answer?: Answer;
  /** By the id of a call, the message that made it. */
  calls: Map<string, string>;
  turn?: string;
  /** The id that the latest turn began with, which a legacy file gives only there. */
  turnId?: string;
  /** Lines for the next prompt. */
  earlyRecalls: Line[];
  /** How many more of this turn's texts have come as events than as the model's items. */
  shownAhead: number;
  /** Whether any prompt has come as an event, and whether the model's item for one awaits that. */
  showsPrompts?: boolean;
  hasUnshownPrompt?: boolean;
  /** By the id of a turn, that of its latest call of a script. */
  scripts: Map<string | undefined, string>;
  /** The responses whose usage has been counted. */
  responses: Map<string, true>;
  /** In a file that has no such records, the running total of tokens. */
  total?: number;
  /** The time of the last id that was made up, and how many have been made for it. */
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

export interface Step {
  state: State;
  sessionId: SessionId;
  /** Less what is only for the agent's own use. */
  line: Line;
  payload: Line;
  time: number;
  patcher: Patcher;
}

/** Legacy files have no ids, and their migration makes some up. It keeps the times, so ours are made of those. */
function idFor({ state, time }: Step, told: unknown): string {
  if (isId(told) && !/^item-\d+$/.test(told)) return told;
  const [last, count] = state.madeUp;
  state.madeUp = [time, last === time ? count + 1 : 0];
  return `t${time}-${state.madeUp[1]}`;
}

export function openMessage(step: Step, role: Role, told: unknown, info: object = {}): MessageRef {
  const { state, sessionId, line, time, patcher } = step;
  const message = { sessionId, id: idFor(step, told) };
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

export function openAnswer(step: Step, told: unknown, isSummary = false): Answer {
  const { model, provider } = step.state;
  const message = openMessage(step, "assistant", told, { model, provider });
  const { id } = message;
  // A summary is also the boundary of its compaction.
  if (isSummary) step.patcher.amend(message, { summary: true, replyTo: id });
  step.state.answer = { id, isSummary, hasUsage: false, parts: new Map() };
  return step.state.answer;
}

/** The answer that the model's next words or call belong to. A response is over once it has both content and usage. */
export function answerFor(step: Step, told: unknown): Answer {
  const { answer } = step.state;
  const isOpen = answer && !answer.isSummary && !(answer.hasUsage && answer.parts.size > 0);
  return isOpen ? answer : openAnswer(step, told);
}

/** Each kind is numbered by itself, since a migration may join an answer's pieces of reasoning. */
export function addSaid({ sessionId, line, time, patcher }: Step, { id, parts }: Answer, kind: string): void {
  const count = parts.get(kind) ?? 0;
  parts.set(kind, count + 1);
  patcher.add({ sessionId, id }, `${id}.${kind}${count}`, time, { said: line });
}
