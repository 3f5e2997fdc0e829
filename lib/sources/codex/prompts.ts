// Codex's prompts. They are read from its events, and from the model's own items in a file that has no such events.

import { listField, textField } from "../../connection/fields";
import { countOpenPrivateSpans } from "../../transcript/spans";
import { pick } from "../journal";
import { addedLengthOf } from "./injected";
import { REQUEST } from "./shapes";
import type { State, Step } from "./state";
import { openMessage } from "./state";
import { textOf } from "./tool-call";

/** An editor's context becomes a piece of its own, which ends in the words that announce the request. */
function piecesOf(content: unknown): unknown[] {
  const text = textField(content, "text");
  if (text === undefined) return [content];
  const context = text.includes(REQUEST) ? text.slice(0, text.lastIndexOf(REQUEST) + REQUEST.length) : "";
  const pieces =
    context && countOpenPrivateSpans(context) === 0 ? [context, text.slice(context.length).trim()] : [text];
  return pieces.filter(Boolean).map((piece) => ({ type: "text", text: piece }));
}

function readPrompt(step: Step, id: unknown, content: unknown[]): void {
  const { state, line, payload, time, patcher } = step;
  state.turn = textField(payload, "turn_id");
  state.turnId = state.turn ?? state.turnId;
  const message = openMessage(step, "user", id, { line: { ...line, payload: pick(payload, ["turn_id"]) } });
  for (const [i, said] of state.earlyRecalls.splice(0).entries())
    patcher.add(message, `${message.id}.early${i}`, time, { said, early: true });
  for (const [i, piece] of content.flatMap(piecesOf).entries())
    patcher.add(message, `${message.id}.${i}`, time, { content: piece });
}

export function readShownPrompt(step: Step, id: unknown, content: unknown[]): void {
  Object.assign(step.state, { showsPrompts: true, hasUnshownPrompt: false });
  readPrompt(step, id, content);
}

/** The model's item for a prompt comes before its event. It is text, so it stays out of the state. */
const unshown = new WeakMap<State, Step>();

/** Given each of the model's items. A prompt that no event has shown is read once the model answers it. */
export function readUnshownPrompt(step: Step): void {
  const { state, payload, line, patcher } = step;
  if (state.showsPrompts || line.ordinal !== undefined || payload.role === "developer") return;
  if (payload.role === "user") {
    const text = textOf(payload.content);
    if (text && addedLengthOf(text) >= text.trimEnd().length) return;
    unshown.set(state, step);
    state.hasUnshownPrompt = true;
  } else if (state.hasUnshownPrompt) {
    const prompt = unshown.get(state);
    state.hasUnshownPrompt = false;
    if (prompt)
      readPrompt(
        { ...prompt, line: { ...prompt.line, type: "event_msg" }, patcher },
        undefined,
        listField(prompt.payload, "content"),
      );
    else patcher.lose("a prompt with no event");
  }
}
