// What Codex gives its model, where no event says it: calls and their output, recalls, subagents' mail and summaries.

import { field, listField, textField } from "../../connection/fields";
import { recalledPartOf } from "../../transcript/spans";
import { MOST_EARLY_RECALLS, pick, remember } from "../journal";
import { isOfSessionStart } from "./injected";
import { addSaid, answerFor, openAnswer, openMessage, type Step } from "./state";

const textIn = (content: unknown): string =>
  listField(content)
    .flatMap((piece) => textField(piece, "text") ?? [])
    .join("\n");

function readCall(step: Step): void {
  const { state, sessionId, line, payload, time, patcher } = step;
  const callId = textField(payload, "call_id") ?? textField(payload, "id") ?? String(time);
  const { id, parts } = state.answer?.parts.has(callId) ? state.answer : answerFor(step, payload.id);
  parts.set(callId, 1);
  remember(state.calls, callId, id, 200);
  if (payload.name === "exec") remember(state.scripts, state.turn, callId, 200);
  patcher.add({ sessionId, id }, `${id}.${callId}`, time, { call: line });
}

function readOutput({ state, sessionId, line, payload, time, patcher }: Step): void {
  const callId = textField(payload, "call_id") ?? "";
  const id = state.calls.get(callId);
  if (id) patcher.add({ sessionId, id }, `${id}.${callId}`, time, { output: line });
  else patcher.skip("an output whose call is missing");
}

/** All that a developer says is the agent's own, but for what a memory plugin has recalled. */
function readRecall({ state, sessionId, line, payload, time, patcher }: Step): void {
  if (payload.role !== "developer" || !recalledPartOf(textIn(payload.content))) return;
  if (isOfSessionStart(textIn(payload.content)))
    state.earlyRecalls = [...state.earlyRecalls.slice(1 - MOST_EARLY_RECALLS), line];
  else if (state.prompt)
    patcher.add({ sessionId, id: state.prompt }, `${state.prompt}.recalled${time}`, time, { said: line });
}

/** An answer's text that no event has shown. Its id comes of its time, as that of a legacy event does. */
function readText(step: Step): void {
  if (!textIn(step.payload.content) || step.state.shownAhead-- > 0) return;
  const answer = answerFor(step, undefined);
  answer.isUnshown ??= answer.parts.size === 0;
  addSaid(step, answer, "text");
}

/** A subagent's task stands where a prompt would. */
function readMail(step: Step): void {
  const { state, line, payload, time, patcher } = step;
  const isTask = state.isSubagent && textIn(payload.content).startsWith("Message Type: NEW_TASK");
  const message = openMessage(step, isTask ? "user" : "other", payload.id);
  patcher.add(message, `${message.id}.mail`, time, { said: line });
}

export function readResponse(step: Step, isSummary: boolean): void {
  const { payload, patcher } = step;
  const type = textField(payload, "type") ?? "";
  if (isSummary) addSaid(step, openAnswer(step, payload.id, true), "text");
  else if (type === "message") (payload.role === "assistant" ? readText : readRecall)(step);
  else if (type === "agent_message") readMail(step);
  else if (type.endsWith("_call")) readCall(step);
  else if (type.endsWith("_output")) readOutput(step);
  else if (!/^(?:reasoning|additional_tools|ghost_snapshot|(?:context_)?compaction\w*)$/.test(type))
    patcher.skip(`a response item of type “${type}”`);
}

/** Its history repeats old prompts, and is left out. So is its text, if the summary has come by itself. */
export function readCompacted(step: Step): void {
  const { state, sessionId, line, payload, patcher } = step;
  // Some versions write the summary as an answer that they do not show.
  if (state.answer?.isUnshown && state.showsPrompts) {
    patcher.amend({ sessionId, id: state.answer.id }, { summary: true, replyTo: state.answer.id });
    state.answer = undefined;
  }
  const summary = state.answer?.isSummary && !state.answer.parts.has("compacted") ? state.answer : undefined;
  const kept = summary && field(payload, "message") ? {} : pick(payload, ["message"]);
  const answer = summary ?? openAnswer(step, undefined, true);
  addSaid({ ...step, line: { ...line, payload: kept } }, answer, "compacted");
}
