// Reads the response items that no event repeats: tool calls and their output, recalls, messages between agents, and
// summaries.

import { field, listField, textField } from "../../connection/fields";
import { recalledPartOf } from "../../transcript/tagged-spans";
import { MAX_EARLY_RECALLS, pickFields, setBounded } from "../jsonl/reader";
import { isOfSessionStart } from "./injected";
import { addTextPart, answerFor, type LineContext, openAnswer, openMessage } from "./state";

const textIn = (content: unknown): string =>
  listField(content)
    .flatMap((piece) => textField(piece, "text") ?? [])
    .join("\n");

function readCall(context: LineContext): void {
  const { state, sessionId, line, payload, time, patcher } = context;
  const callId = textField(payload, "call_id") ?? textField(payload, "id") ?? String(time);
  const { id, parts } = state.answer?.parts.has(callId) ? state.answer : answerFor(context, payload.id);
  parts.set(callId, 1);
  setBounded(state.calls, callId, id, 200);
  if (payload.name === "exec") setBounded(state.scripts, state.turn, callId, 200);
  patcher.add({ sessionId, id }, `${id}.${callId}`, time, { call: line });
}

function readOutput({ state, sessionId, line, payload, time, patcher }: LineContext): void {
  const callId = textField(payload, "call_id") ?? "";
  const id = state.calls.get(callId);
  if (id) patcher.add({ sessionId, id }, `${id}.${callId}`, time, { output: line });
  else patcher.skip("an output whose call is missing");
}

/**
 * Developer messages are the agent's own instructions, and are ignored unless they contain a memory plugin's recall.
 */
function readRecall({ state, sessionId, line, payload, time, patcher }: LineContext): void {
  if (payload.role !== "developer" || !recalledPartOf(textIn(payload.content))) return;
  if (isOfSessionStart(textIn(payload.content)))
    state.earlyRecalls = [...state.earlyRecalls.slice(1 - MAX_EARLY_RECALLS), line];
  else if (state.prompt)
    patcher.add({ sessionId, id: state.prompt }, `${state.prompt}.recalled${time}`, time, { said: line });
}

/** Reads an answer's text that no event has shown. Its id is derived from its time, like that of a legacy event. */
function readText(context: LineContext): void {
  if (!textIn(context.payload.content) || context.state.shownAhead-- > 0) return;
  const answer = answerFor(context, undefined);
  answer.isUnshown ??= answer.parts.size === 0;
  addTextPart(context, answer, "text");
}

/** A subagent's task counts as its prompt. */
function readMail(context: LineContext): void {
  const { state, line, payload, time, patcher } = context;
  const isTask = state.isSubagent && textIn(payload.content).startsWith("Message Type: NEW_TASK");
  const message = openMessage(context, isTask ? "user" : "other", payload.id);
  patcher.add(message, `${message.id}.mail`, time, { said: line });
}

export function readResponse(context: LineContext, isSummary: boolean): void {
  const { payload, patcher } = context;
  const type = textField(payload, "type") ?? "";
  if (isSummary) addTextPart(context, openAnswer(context, payload.id, true), "text");
  else if (type === "message") (payload.role === "assistant" ? readText : readRecall)(context);
  else if (type === "agent_message") readMail(context);
  else if (type.endsWith("_call")) readCall(context);
  else if (type.endsWith("_output")) readOutput(context);
  else if (!/^(?:reasoning|additional_tools|ghost_snapshot|(?:context_)?compaction\w*)$/.test(type))
    patcher.skip(`a response item of type “${type}”`);
}

/**
 * Reads a compaction. Its history only repeats old prompts and is dropped, as is its text if the summary came
 * separately.
 */
export function readCompacted(context: LineContext): void {
  const { state, sessionId, line, payload, patcher } = context;
  // Some versions write the summary as an answer with no event.
  if (state.answer?.isUnshown && state.showsPrompts) {
    patcher.amend({ sessionId, id: state.answer.id }, { summary: true, replyTo: state.answer.id });
    state.answer = undefined;
  }
  const summary = state.answer?.isSummary && !state.answer.parts.has("compacted") ? state.answer : undefined;
  const kept = summary && field(payload, "message") ? {} : pickFields(payload, ["message"]);
  const answer = summary ?? openAnswer(context, undefined, true);
  addTextPart({ ...context, line: { ...line, payload: kept } }, answer, "compacted");
}
