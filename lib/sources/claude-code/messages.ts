// What a line of the conversation adds to its messages.

import { field, listField, textField } from "../../connection/fields";
import { hash64 } from "../../transcript/digest";
import type { Role } from "../../transcript/facts";
import { isId, toSessionId } from "../../transcript/ids";
import { recalledPartOf } from "../../transcript/spans";
import {
  authorOfPlan,
  isFlaggedAsProgram,
  isInjected,
  isInterruption,
  isOfSessionStart,
  isOwnPrompt,
  isPromptCommand,
  isShellCommand,
  splitInjected,
} from "../claude-code-prompts";
import { type Line, type MessageRef, MOST_EARLY_RECALLS, type Patcher, pick, remember } from "../journal";
import { openingOf } from "../journal-session";
import type { State, Thread } from "./state";

export interface Step {
  state: State;
  thread: Thread;
  line: Line;
  uuid: string;
  time: number;
  patcher: Patcher;
}

type Kind = "prompt" | "message" | "bookkeeping";

const PLACE = ["type", "uuid", "timestamp", "cwd", "version", "gitBranch", "forkedFrom", "requestSessionId"];
const FLAGS = [
  "isMeta",
  "isCompactSummary",
  "isApiErrorMessage",
  "isAbortedMidStream",
  "origin",
  "promptSource",
  "attributionAgent",
];
const HEAD = [...PLACE, ...FLAGS];
const OF_SYSTEM = [...PLACE, "subtype", "content", "level", "retryAttempt", "fallbackModel"];
/** The rest repeats the result, or is the whole of a file. */
const OF_RESULT = ["structuredPatch", "filePath", "agentId", "isAsync", "answers", "interrupted"];
const USAGE = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

/** It stands for the model in a line that the model did not write. */
const SYNTHETIC = "<synthetic>";

const blocksIn = (content: unknown): unknown[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : listField(content);

const textIn = (block: unknown): string => textField(block, "text") ?? "";

const headOf = (line: Line): Line => ({
  ...pick(line, HEAD),
  ...(!!(line.planContent ?? line.hasPlan) && { hasPlan: true }),
  message: pick(line.message, ["id", "role", "model"]),
});

function open({ thread, uuid, time, patcher }: Step, role: Role, info: object, id = uuid): MessageRef {
  const message = { sessionId: thread.id, id };
  patcher.open(message, time, { role, created: time, replyTo: role === "user" ? undefined : thread.prompt, ...info });
  thread.answer = thread.boundary = undefined;
  if (role === "user") thread.prompt = id;
  return message;
}

function addBlocks({ state, line, uuid, time, patcher }: Step, message: MessageRef, blocks: unknown[]): void {
  for (const [i, block] of blocks.entries()) {
    const call = { ...message, partId: `${uuid}.${i}` };
    patcher.add(message, call.partId, time, { uuid, timestamp: line.timestamp, block });
    if (field(block, "type") !== "tool_use") continue;
    remember(state.calls, textField(block, "id") ?? "", call);
    const task = textField(block, "input", "prompt");
    if (task) remember(state.tasks, hash64(task), call, 50);
  }
}

function readAnswer(step: Step): Kind {
  const { thread, line, uuid, patcher } = step;
  const blocks = blocksIn(field(line, "message", "content"));
  if (line.isApiErrorMessage) {
    open(step, "assistant", { line: headOf(line), error: blocks.map(textIn).join("\n") });
    return "message";
  }
  if (field(line, "message", "model") === SYNTHETIC) return "bookkeeping";
  const told = field(line, "message", "id");
  const message = { sessionId: thread.id, id: isId(told) ? told : uuid };
  if (thread.answer !== message.id) open(step, "assistant", { line: headOf(line) }, message.id);
  thread.answer = message.id;
  // Some versions leave a subagent's task out of its file.
  if (!thread.prompt && line.isSidechain)
    patcher.describe({ id: thread.id, opening: openingOf(textIn(blocks[0]), step.time) });
  const usage = field(line, "message", "usage");
  patcher.amend(message, {
    usage: usage ? pick(usage, USAGE) : undefined,
    stop_reason: textField(line, "message", "stop_reason"),
    aborted: line.isAbortedMidStream ? true : undefined,
  });
  addBlocks(step, message, blocks);
  return "message";
}

function readResult({ state, line, time, patcher }: Step, block: unknown): void {
  const callId = textField(block, "tool_use_id") ?? "";
  const call = state.calls.get(callId);
  if (!call) return void patcher.skip("a result whose call is missing, or has one already");
  const details = pick(line.toolUseResult, OF_RESULT);
  // A subagent's answer, without what the agent tells the model about it.
  if (details.agentId) details.content = field(line, "toolUseResult", "content") ?? [];
  const outcome = { ...pick(line, ["uuid", "timestamp", "toolDenialKind"]), block, toolUseResult: details };
  patcher.add(call, call.partId, time, { outcome });
  state.calls.delete(callId);
}

function readInterruption(step: Step, text: string): void {
  const { thread, line, patcher } = step;
  const interruption = { ...pick(line, PLACE), message: { role: "user", content: text } };
  const message = thread.answer ? { sessionId: thread.id, id: thread.answer } : open(step, "other", {});
  patcher.amend(message, { interruption, aborted: true });
}

/** `head` has the flags that tell who spoke. */
function readWords(step: Step, head: Line, content: unknown[]): Kind {
  const { state, thread, time, patcher } = step;
  const blocks = content.flatMap((block) =>
    field(block, "type") === "text" ? splitInjected(textIn(block)).map((text) => ({ type: "text", text })) : [block],
  );
  const isHuman = !isFlaggedAsProgram(head) && !isOwnPrompt(textIn(blocks[0]), head);
  const said = isHuman
    ? blocks.find((block) => !isInjected(textIn(block), head) || isPromptCommand(textIn(block)))
    : undefined;
  const fromScript = (said && !thread.prompt && /^sdk/.test(textField(step.line, "entrypoint") ?? "")) || undefined;
  const message = open(step, said ? "user" : "other", { line: head, fromScript });
  if (said) for (const recall of thread.earlyRecalls.splice(0)) patcher.add(message, recall.uuid, time, recall.data);
  addBlocks(step, message, blocks);
  if (!said) return isHuman && isShellCommand(textIn(blocks[0])) ? "prompt" : "bookkeeping";
  const author = toSessionId(authorOfPlan(textIn(said), head));
  if (author && author !== thread.id) patcher.describe({ id: thread.id, forkOf: author });
  const call = step.line.isSidechain ? state.tasks.get(hash64(textIn(said))) : undefined;
  if (call && call.sessionId !== thread.id) patcher.add(call, call.partId, 0, { agentId: thread.id });
  return "prompt";
}

function readUser(step: Step): Kind {
  const { thread, line } = step;
  const all = blocksIn(field(line, "message", "content"));
  const blocks = all.filter((block) => field(block, "type") !== "tool_result");
  for (const block of all) if (!blocks.includes(block)) readResult(step, block);
  const first = textIn(blocks[0]);
  if (blocks.length === 0) return "message";
  if (line.isCompactSummary) {
    addBlocks(step, open(step, "other", { line: headOf(line), replyTo: thread.boundary }), blocks);
    return "message";
  }
  if (isInterruption(first)) readInterruption(step, first);
  const words = blocks.slice(isInterruption(first) ? 1 : 0);
  // Text beside a result is the agent's, as when it hands the model a skill.
  const head = blocks.length < all.length ? { ...headOf(line), isMeta: true } : headOf(line);
  return words.length > 0 ? readWords(step, head, words) : "message";
}

function readAttachment(step: Step): Kind {
  const { thread, line, uuid, time, patcher } = step;
  const { attachment } = line;
  const type = field(attachment, "type");
  if (type === "queued_command") {
    const isMeta = (textField(attachment, "commandMode") ?? "prompt") !== "prompt" || field(attachment, "isMeta");
    const head = { ...pick(line, PLACE), ...pick(attachment, ["origin"]), ...(!!isMeta && { isMeta: true }) };
    return readWords(step, head, blocksIn(field(attachment, "prompt"))) === "prompt" ? "prompt" : "message";
  }
  const isRecall = type === "hook_additional_context" && recalledPartOf(listField(attachment, "content").join("\n"));
  if (!isRecall && type !== "file") return "bookkeeping";
  const kept = pick(attachment, ["type", "filename", "displayPath", "hookName", ...(isRecall ? ["content"] : [])]);
  const data = { line: { ...pick(line, PLACE), attachment: kept } };
  if (isOfSessionStart(line))
    thread.earlyRecalls = [
      ...thread.earlyRecalls.slice(1 - MOST_EARLY_RECALLS),
      { uuid, data: { ...data, early: true } },
    ];
  else if (thread.prompt) patcher.add({ sessionId: thread.id, id: thread.prompt }, uuid, time, data);
  return "bookkeeping";
}

const TOLD = new Set(["compact_boundary", "api_error", "model_fallback", "local_command"]);

function readSystem(step: Step): Kind {
  const { thread, line, uuid, time, patcher } = step;
  const subtype = textField(line, "subtype") ?? "";
  if (!TOLD.has(subtype)) return "bookkeeping";
  // A provider's headers and body can hold secrets.
  const error = line.error ? { error: pick(line.error, ["formatted", "status"]) } : {};
  const compaction = line.compactMetadata ? pick(line.compactMetadata, ["trigger", "preservedSegment"]) : undefined;
  const kept = { ...pick(line, OF_SYSTEM), ...error, ...(compaction && { compactMetadata: compaction }) };
  patcher.add(open(step, "other", {}), uuid, time, { line: kept });
  if (subtype === "compact_boundary") thread.boundary = uuid;
  return "bookkeeping";
}

export function readMessageLine(step: Step): Kind {
  switch (step.line.type) {
    case "assistant":
      return readAnswer(step);
    case "user":
      return readUser(step);
    case "attachment":
      return readAttachment(step);
    default:
      return readSystem(step);
  }
}
