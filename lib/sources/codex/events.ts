// What Codex shows on its screen: prompts, answers, what its tools did, usage, and how a turn ended.

import { field, listField, numberField, textField } from "../../connection/fields";
import { isLine, type Line, pick, remember } from "../journal";
import { readShownPrompt } from "./prompts";
import { addSaid, answerFor, openAnswer, openMessage, type Step } from "./state";

/** An item belongs to the call that has its id, or else to its turn's latest script. It can come during a later turn. */
function readToolItem(step: Step, item: Line): void {
  const { state, sessionId, line, payload, time, patcher } = step;
  const itemId = textField(item, "id") ?? String(time);
  const add = (id: string, callId: string, data: object): void =>
    patcher.add({ sessionId, id }, `${id}.${callId}`, time, data);
  const script = state.scripts.get(textField(payload, "turn_id")) ?? state.scripts.get(state.turn) ?? "";
  const [caller, scripter] = [state.calls.get(itemId), state.calls.get(script)];
  if (item.source === "user_shell") add(openMessage(step, "other", itemId).id, itemId, { item: line });
  else if (caller) add(caller, itemId, { item: line });
  else if (scripter && item.type !== "WebSearch") {
    add(scripter, script, { covered: true });
    add(scripter, itemId, { item: line });
  } else {
    const answer = answerFor(step, itemId);
    answer.parts.set("call", 1);
    add(answer.id, itemId, { item: line });
  }
}

const OF_TOOLS = /^(?:CommandExecution|FileChange|WebSearch|Image(?:View|Generation)|\w+ToolCall)$/;

/** Each text comes as an event and as the model's item, in either order. The first of the two is kept. */
function readShownText(step: Step, id: unknown): void {
  if (step.state.shownAhead++ >= 0) addSaid(step, answerFor(step, id), "text");
}

function readItem(step: Step): void {
  const { item } = step.payload;
  const type = textField(item, "type") ?? "";
  if (!isLine(item)) step.patcher.lose("“item_completed” with no item");
  else if (type === "UserMessage") readShownPrompt(step, item.id, listField(item, "content"));
  else if (type === "AgentMessage" || type === "Plan") readShownText(step, item.id);
  else if (type === "Reasoning") addSaid(step, answerFor(step, item.id), "thought");
  else if (OF_TOOLS.test(type) || (type === "SubAgentActivity" && item.kind === "started")) readToolItem(step, item);
  else if (!/^(?:ContextCompaction|SubAgentActivity|HookPrompt)$/.test(type))
    step.patcher.skip(`an item of type “${type}”`);
}

function noteUsage(step: Step, told: unknown, payload: Line): void {
  const { state, sessionId, line, patcher } = step;
  const answer = state.answer?.hasUsage === false ? state.answer : openAnswer(step, told);
  answer.hasUsage = true;
  patcher.amend({ sessionId, id: answer.id }, { usage: { ...line, payload }, model: textField(payload, "model") });
}

export function readUsageRecord(step: Step): void {
  const { state, payload, time } = step;
  const id = textField(payload, "response_id") ?? String(time);
  if (state.responses.has(id)) return;
  remember(state.responses, id, true, 200);
  noteUsage(step, id, pick(payload, ["response_id", "turn_id", "model", "usage"]));
}

/** The count repeats, and its total can be inherited. So it is usage only if the total has changed, or an answer awaits it. */
function readTokenCount(step: Step): void {
  const { state, payload } = step;
  const total = numberField(payload, "info", "total_token_usage", "total_tokens");
  if (total === undefined || state.responses.size > 0) return;
  const isNew = state.total === undefined ? state.answer?.hasUsage === false : total !== state.total;
  state.total = total;
  if (isNew) noteUsage(step, undefined, { usage: field(payload, "info", "last_token_usage") });
}

function readEnding(step: Step): void {
  const { state, sessionId, line, payload, patcher } = step;
  if (payload.type !== "task_complete" || payload.error) {
    const id = state.answer?.id ?? openMessage(step, "other", undefined).id;
    const ending = { ...line, payload: pick(payload, ["type", "turn_id", "reason", "error", "message"]) };
    patcher.amend({ sessionId, id }, { ending });
  }
  state.answer = undefined;
  if (payload.type !== "error") state.turnId = undefined;
}

function readRollback({ state, sessionId, payload, time, patcher }: Step): void {
  const turns = numberField(payload, "num_turns") ?? 0;
  const [from] = turns > 0 ? state.prompts.splice(-turns) : [];
  if (from !== undefined) patcher.describe({ id: sessionId, rewinds: [{ from, to: time }] });
  state.answer = undefined;
}

/** These repeat a response item, or tell of settings. */
const BOOKKEEPING =
  /^(?:item_started|thread_(?:settings_applied|\w+_updated)|context_compacted|agent_reasoning_raw_content|(?:entered|exited)_review_mode|\w+_(?:begin|end))$/;

export function readEvent(step: Step): void {
  const { payload, patcher } = step;
  const type = textField(payload, "type") ?? "";
  switch (type) {
    case "item_completed":
      return void readItem(step);
    case "user_message": {
      const images = listField(payload, "images").map((image_url) => ({ type: "image", image_url }));
      const files = listField(payload, "local_images").map((path) => ({ type: "local_image", path }));
      // Some versions tell of the instructions and the environment in this way too.
      if ((payload.kind ?? "plain") === "plain")
        readShownPrompt(step, undefined, [{ text: payload.message ?? "" }, ...images, ...files]);
      return;
    }
    case "agent_message":
      return void readShownText(step, undefined);
    case "task_started":
    case "turn_started":
      step.state.turnId = textField(payload, "turn_id");
      return;
    case "agent_reasoning":
      return void addSaid(step, answerFor(step, undefined), "thought");
    case "token_count":
      return void readTokenCount(step);
    case "task_complete":
    case "turn_aborted":
    case "error":
      return void readEnding(step);
    case "thread_rolled_back":
      return void readRollback(step);
    default:
      if (!BOOKKEEPING.test(type)) patcher.skip(`an event of type “${type}”`);
  }
}
