// Reads Codex's prompts from its events, or from response items in a file that has no prompt events.

import { listField, textField } from "../../connection/fields";
import { countOpenPrivateSpans } from "../../transcript/tagged-spans";
import { pickFields } from "../jsonl/reader";
import { addedLengthOf } from "./injected";
import { REQUEST_HEADING } from "./shapes";
import type { LineContext, State } from "./state";
import { openMessage } from "./state";
import { textOf } from "./tool-call";

/** Splits an editor's context, up to and including the request heading, from the user's words. */
function piecesOf(content: unknown): unknown[] {
  const text = textField(content, "text");
  if (text === undefined) return [content];
  const context = text.includes(REQUEST_HEADING)
    ? text.slice(0, text.lastIndexOf(REQUEST_HEADING) + REQUEST_HEADING.length)
    : "";
  const pieces =
    context && countOpenPrivateSpans(context) === 0 ? [context, text.slice(context.length).trim()] : [text];
  return pieces.filter(Boolean).map((piece) => ({ type: "text", text: piece }));
}

function readPrompt(context: LineContext, id: unknown, content: unknown[]): void {
  const { state, line, payload, time, patcher } = context;
  state.turn = textField(payload, "turn_id");
  state.turnId = state.turn ?? state.turnId;
  const message = openMessage(context, "user", id, { line: { ...line, payload: pickFields(payload, ["turn_id"]) } });
  for (const [i, said] of state.earlyRecalls.splice(0).entries())
    patcher.add(message, `${message.id}.early${i}`, time, { said, early: true });
  for (const [i, piece] of content.flatMap(piecesOf).entries())
    patcher.add(message, `${message.id}.${i}`, time, { content: piece });
}

export function readShownPrompt(context: LineContext, id: unknown, content: unknown[]): void {
  Object.assign(context.state, { showsPrompts: true, hasUnshownPrompt: false });
  readPrompt(context, id, content);
}

/**
 * A prompt's response item comes before its event. It contains conversation text, so it is kept out of the stored
 * state.
 */
const unshown = new WeakMap<State, LineContext>();

/** Call this for every response item. A prompt that has had no event is read once the model answers it. */
export function readUnshownPrompt(context: LineContext): void {
  const { state, payload, line, patcher } = context;
  if (state.showsPrompts || line.ordinal !== undefined || payload.role === "developer") return;
  if (payload.role === "user") {
    const text = textOf(payload.content);
    if (text && addedLengthOf(text) >= text.trimEnd().length) return;
    unshown.set(state, context);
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
    else patcher.skipConversationLine("a prompt with no event");
  }
}
