// Reads Codex's events, which record what it shows on screen: prompts, answers, tool activity, usage, and how a turn
// ended.

import { field, listField, numberField, textField } from "../../connection/fields";
import { isLine, type Line, pickFields, setBounded } from "../jsonl/reader";
import { readShownPrompt } from "./prompts";
import { addTextPart, answerFor, type LineContext, openAnswer, openMessage } from "./state";

/**
 * An item belongs to the call with the same id, or else to its turn's latest script. It can arrive during a later turn.
 */
function readToolItem(context: LineContext, item: Line): void {
  const { state, sessionId, line, payload, time, patcher } = context;
  const itemId = textField(item, "id") ?? String(time);
  const add = (id: string, callId: string, data: object): void =>
    patcher.add({ sessionId, id }, `${id}.${callId}`, time, data);
  const script = state.scripts.get(textField(payload, "turn_id")) ?? state.scripts.get(state.turn) ?? "";
  const [caller, scriptCall] = [state.calls.get(itemId), state.calls.get(script)];
  if (item.source === "user_shell") add(openMessage(context, "other", itemId).id, itemId, { item: line });
  else if (caller) add(caller, itemId, { item: line });
  else if (scriptCall && item.type !== "WebSearch") {
    add(scriptCall, script, { covered: true });
    add(scriptCall, itemId, { item: line });
  } else {
    const answer = answerFor(context, itemId);
    answer.parts.set("call", 1);
    add(answer.id, itemId, { item: line });
  }
}

const TOOL_ITEM_TYPES = /^(?:CommandExecution|FileChange|WebSearch|Image(?:View|Generation)|\w+ToolCall)$/;

/** Each text is written twice, as an event and as a response item, in either order. Only the first is kept. */
function readShownText(context: LineContext, id: unknown): void {
  if (context.state.shownAhead++ >= 0) addTextPart(context, answerFor(context, id), "text");
}

function readItem(context: LineContext): void {
  const { item } = context.payload;
  const type = textField(item, "type") ?? "";
  if (!isLine(item)) context.patcher.skipConversationLine("“item_completed” with no item");
  else if (type === "UserMessage") readShownPrompt(context, item.id, listField(item, "content"));
  else if (type === "AgentMessage" || type === "Plan") readShownText(context, item.id);
  else if (type === "Reasoning") addTextPart(context, answerFor(context, item.id), "thought");
  else if (TOOL_ITEM_TYPES.test(type) || (type === "SubAgentActivity" && item.kind === "started"))
    readToolItem(context, item);
  else if (!/^(?:ContextCompaction|SubAgentActivity|HookPrompt)$/.test(type))
    context.patcher.skip(`an item of type “${type}”`);
}

function noteUsage(context: LineContext, reportedId: unknown, payload: Line): void {
  const { state, sessionId, line, patcher } = context;
  const answer = state.answer?.hasUsage === false ? state.answer : openAnswer(context, reportedId);
  answer.hasUsage = true;
  const usage = { ...line, payload: { service_tier: state.tier, ...payload } };
  patcher.amend({ sessionId, id: answer.id }, { usage, model: textField(payload, "model") });
}

export function readUsageRecord(context: LineContext): void {
  const { state, payload, time } = context;
  const id = textField(payload, "response_id") ?? String(time);
  if (state.responses.has(id)) return;
  setBounded(state.responses, id, true, 200);
  noteUsage(context, id, payload);
}

/**
 * Token counts are repeated, and the total can be inherited from another session. So one counts as usage only if the
 * total has changed, or it is the first and an answer lacks usage.
 */
function readTokenCount(context: LineContext): void {
  const { state, payload } = context;
  const total = numberField(payload, "info", "total_token_usage", "total_tokens");
  if (total === undefined || state.responses.size > 0) return;
  const isNew = state.total === undefined ? state.answer?.hasUsage === false : total !== state.total;
  state.total = total;
  const [usage, thread_token_usage] = ["last", "total"].map((kind) => field(payload, "info", `${kind}_token_usage`));
  if (isNew) noteUsage(context, undefined, { usage, thread_token_usage });
}

function readEnding(context: LineContext): void {
  const { state, sessionId, line, payload, patcher } = context;
  if (payload.type !== "task_complete" || payload.error) {
    const id = state.answer?.id ?? openMessage(context, "other", undefined).id;
    const ending = { ...line, payload: pickFields(payload, ["type", "turn_id", "reason", "error", "message"]) };
    patcher.amend({ sessionId, id }, { ending });
  }
  state.answer = undefined;
  if (payload.type !== "error") state.turnId = undefined;
}

function readRollback({ state, sessionId, payload, time, patcher }: LineContext): void {
  const turns = numberField(payload, "num_turns") ?? 0;
  const [from] = turns > 0 ? state.prompts.splice(-turns) : [];
  if (from !== undefined) patcher.describe({ id: sessionId, rewinds: [{ from, to: time }] });
  state.answer = undefined;
}

/** Ignored events. They repeat a response item, or report settings. */
const BOOKKEEPING =
  /^(?:item_started|thread_\w+_updated|context_compacted|agent_reasoning_raw_content|(?:entered|exited)_review_mode|\w+_(?:begin|end))$/;

export function readEvent(context: LineContext): void {
  const { payload, patcher } = context;
  const type = textField(payload, "type") ?? "";
  switch (type) {
    case "item_completed":
      return void readItem(context);
    case "user_message": {
      const images = listField(payload, "images").map((image_url) => ({ type: "image", image_url }));
      const files = listField(payload, "local_images").map((path) => ({ type: "local_image", path }));
      // Some versions also report instructions and the environment as user messages, with another `kind`.
      if ((payload.kind ?? "plain") === "plain")
        readShownPrompt(context, undefined, [{ text: payload.message ?? "" }, ...images, ...files]);
      return;
    }
    case "agent_message":
      return void readShownText(context, undefined);
    case "task_started":
    case "turn_started":
      context.state.turnId = textField(payload, "turn_id");
      return;
    case "agent_reasoning":
      return void addTextPart(context, answerFor(context, undefined), "thought");
    case "thread_settings_applied":
      context.state.tier = textField(payload, "thread_settings", "service_tier");
      return;
    case "token_count":
      return void readTokenCount(context);
    case "task_complete":
    case "turn_aborted":
    case "error":
      return void readEnding(context);
    case "thread_rolled_back":
      return void readRollback(context);
    default:
      if (!BOOKKEEPING.test(type)) patcher.skip(`an event of type “${type}”`);
  }
}
