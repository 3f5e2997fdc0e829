// Turns each of Claude Code's conversation lines into patches to messages.

import { field, listField, numberField, textField } from "../../connection/fields";
import type { Role } from "../../transcript/facts";
import { hash64 } from "../../transcript/hash";
import { isId, toSessionId } from "../../transcript/ids";
import { recalledPartOf } from "../../transcript/tagged-spans";
import {
  authorOfPlan,
  isFlaggedAsProgram,
  isGeneratedPrompt,
  isInjected,
  isInterruption,
  isOfSessionStart,
  isPromptCommand,
  isShellCommand,
  splitInjected,
} from "../jsonl/claude-code-prompts";
import { type Line, MAX_EARLY_RECALLS, type MessageRef, type Patcher, pickFields, setBounded } from "../jsonl/reader";
import { titleFromText } from "../jsonl/session";
import type { State, Thread } from "./state";

export interface LineContext {
  state: State;
  thread: Thread;
  line: Line;
  uuid: string;
  time: number;
  patcher: Patcher;
}

type Kind = "prompt" | "message" | "bookkeeping";

const LOCATION_FIELDS = ["type", "uuid", "timestamp", "cwd", "version", "gitBranch", "forkedFrom", "requestSessionId"];
const FLAGS = [
  "isMeta",
  "isCompactSummary",
  "isApiErrorMessage",
  "isAbortedMidStream",
  "origin",
  "promptSource",
  "attributionAgent",
];
const HEAD = [...LOCATION_FIELDS, ...FLAGS];
const SYSTEM_FIELDS = [...LOCATION_FIELDS, "subtype", "content", "level", "retryAttempt", "fallbackModel"];
/** The other fields of a tool result repeat its output, or contain a whole file. */
const RESULT_FIELDS = ["structuredPatch", "filePath", "agentId", "isAsync", "answers", "interrupted"];

/** The model name in an assistant line that Claude Code wrote itself. */
const SYNTHETIC = "<synthetic>";

const blocksIn = (content: unknown): unknown[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : listField(content);

const textIn = (block: unknown): string => textField(block, "text") ?? "";

const headOf = (line: Line): Line => ({
  ...pickFields(line, HEAD),
  ...(!!(line.planContent ?? line.hasPlan) && { hasPlan: true }),
  message: pickFields(line.message, ["id", "role", "model"]),
});

function open({ thread, uuid, time, patcher }: LineContext, role: Role, info: object, id = uuid): MessageRef {
  const message = { sessionId: thread.id, id };
  patcher.open(message, time, { role, created: time, replyTo: role === "user" ? undefined : thread.prompt, ...info });
  thread.answer = thread.boundary = undefined;
  if (role === "user") thread.prompt = id;
  return message;
}

function addBlocks({ state, line, uuid, time, patcher }: LineContext, message: MessageRef, blocks: unknown[]): void {
  for (const [i, block] of blocks.entries()) {
    const call = { ...message, partId: `${uuid}.${i}` };
    patcher.add(message, call.partId, time, { uuid, timestamp: line.timestamp, block });
    if (field(block, "type") !== "tool_use") continue;
    setBounded(state.calls, textField(block, "id") ?? "", call);
    const task = textField(block, "input", "prompt");
    if (task) setBounded(state.tasks, hash64(task), call, 50);
  }
}

function readAnswer(context: LineContext): Kind {
  const { thread, line, uuid, patcher } = context;
  const blocks = blocksIn(field(line, "message", "content"));
  if (line.isApiErrorMessage) {
    open(context, "assistant", { line: headOf(line), error: blocks.map(textIn).join("\n") });
    return "message";
  }
  if (field(line, "message", "model") === SYNTHETIC) return "bookkeeping";
  const reportedId = field(line, "message", "id");
  const message = { sessionId: thread.id, id: isId(reportedId) ? reportedId : uuid };
  if (thread.answer !== message.id) open(context, "assistant", { line: headOf(line) }, message.id);
  thread.answer = message.id;
  // Some versions leave a subagent's task out of its file.
  if (!thread.prompt && line.isSidechain)
    patcher.describe({ id: thread.id, opening: titleFromText(textIn(blocks[0]), context.time) });
  patcher.amend(message, {
    usage: field(line, "message", "usage") ?? undefined,
    costUSD: numberField(line, "costUSD"),
    stop_reason: textField(line, "message", "stop_reason"),
    aborted: line.isAbortedMidStream ? true : undefined,
  });
  addBlocks(context, message, blocks);
  return "message";
}

function readResult({ state, line, time, patcher }: LineContext, block: unknown): void {
  const callId = textField(block, "tool_use_id") ?? "";
  const call = state.calls.get(callId);
  if (!call) return void patcher.skip("a result whose call is missing, or has one already");
  const details = pickFields(line.toolUseResult, RESULT_FIELDS);
  // Keeps a subagent's answer without the instructions that the agent adds for the model.
  if (details.agentId) details.content = field(line, "toolUseResult", "content") ?? [];
  const outcome = { ...pickFields(line, ["uuid", "timestamp", "toolDenialKind"]), block, toolUseResult: details };
  patcher.add(call, call.partId, time, { outcome });
  state.calls.delete(callId);
}

function readInterruption(context: LineContext, text: string): void {
  const { thread, line, patcher } = context;
  const interruption = { ...pickFields(line, LOCATION_FIELDS), message: { role: "user", content: text } };
  const message = thread.answer ? { sessionId: thread.id, id: thread.answer } : open(context, "other", {});
  patcher.amend(message, { interruption, aborted: true });
}

/** `head` has the line's flags, which show who wrote the text. */
function readWords(context: LineContext, head: Line, content: unknown[]): Kind {
  const { state, thread, time, patcher } = context;
  const blocks = content.flatMap((block) =>
    field(block, "type") === "text" ? splitInjected(textIn(block)).map((text) => ({ type: "text", text })) : [block],
  );
  const isHuman = !isFlaggedAsProgram(head) && !isGeneratedPrompt(textIn(blocks[0]), head);
  const typedBlock = isHuman
    ? blocks.find((block) => !isInjected(textIn(block), head) || isPromptCommand(textIn(block)))
    : undefined;
  const fromScript =
    (typedBlock && !thread.prompt && /^sdk/.test(textField(context.line, "entrypoint") ?? "")) || undefined;
  const message = open(context, typedBlock ? "user" : "other", { line: head, fromScript });
  if (typedBlock)
    for (const recall of thread.earlyRecalls.splice(0)) patcher.add(message, recall.uuid, time, recall.data);
  addBlocks(context, message, blocks);
  if (!typedBlock) return isHuman && isShellCommand(textIn(blocks[0])) ? "prompt" : "bookkeeping";
  const author = toSessionId(authorOfPlan(textIn(typedBlock), head));
  if (author && author !== thread.id) patcher.describe({ id: thread.id, forkOf: author });
  const call = context.line.isSidechain ? state.tasks.get(hash64(textIn(typedBlock))) : undefined;
  if (call && call.sessionId !== thread.id) patcher.add(call, call.partId, 0, { agentId: thread.id });
  return "prompt";
}

function readUser(context: LineContext): Kind {
  const { thread, line } = context;
  const all = blocksIn(field(line, "message", "content"));
  const blocks = all.filter((block) => field(block, "type") !== "tool_result");
  for (const block of all) if (!blocks.includes(block)) readResult(context, block);
  const first = textIn(blocks[0]);
  if (blocks.length === 0) return "message";
  if (line.isCompactSummary) {
    addBlocks(context, open(context, "other", { line: headOf(line), replyTo: thread.boundary }), blocks);
    return "message";
  }
  if (isInterruption(first)) readInterruption(context, first);
  const words = blocks.slice(isInterruption(first) ? 1 : 0);
  // Text in the same line as a tool result comes from the agent, for example when it loads a skill.
  const head = blocks.length < all.length ? { ...headOf(line), isMeta: true } : headOf(line);
  return words.length > 0 ? readWords(context, head, words) : "message";
}

function readAttachment(context: LineContext): Kind {
  const { thread, line, uuid, time, patcher } = context;
  const { attachment } = line;
  const type = field(attachment, "type");
  if (type === "queued_command") {
    const isMeta = (textField(attachment, "commandMode") ?? "prompt") !== "prompt" || field(attachment, "isMeta");
    const head = {
      ...pickFields(line, LOCATION_FIELDS),
      ...pickFields(attachment, ["origin"]),
      ...(!!isMeta && { isMeta: true }),
    };
    return readWords(context, head, blocksIn(field(attachment, "prompt"))) === "prompt" ? "prompt" : "message";
  }
  const isRecall = type === "hook_additional_context" && recalledPartOf(listField(attachment, "content").join("\n"));
  if (!isRecall && type !== "file") return "bookkeeping";
  const kept = pickFields(attachment, [
    "type",
    "filename",
    "displayPath",
    "hookName",
    ...(isRecall ? ["content"] : []),
  ]);
  const data = { line: { ...pickFields(line, LOCATION_FIELDS), attachment: kept } };
  if (isOfSessionStart(line))
    thread.earlyRecalls = [
      ...thread.earlyRecalls.slice(1 - MAX_EARLY_RECALLS),
      { uuid, data: { ...data, early: true } },
    ];
  else if (thread.prompt) patcher.add({ sessionId: thread.id, id: thread.prompt }, uuid, time, data);
  return "bookkeeping";
}

const KEPT_SYSTEM_SUBTYPES = new Set(["compact_boundary", "api_error", "model_fallback", "local_command"]);

function readSystem(context: LineContext): Kind {
  const { thread, line, uuid, time, patcher } = context;
  const subtype = textField(line, "subtype") ?? "";
  if (!KEPT_SYSTEM_SUBTYPES.has(subtype)) return "bookkeeping";
  // A provider's headers and body can hold secrets.
  const error = line.error ? { error: pickFields(line.error, ["formatted", "status"]) } : {};
  const compaction = line.compactMetadata
    ? pickFields(line.compactMetadata, ["trigger", "preservedSegment"])
    : undefined;
  const kept = { ...pickFields(line, SYSTEM_FIELDS), ...error, ...(compaction && { compactMetadata: compaction }) };
  patcher.add(open(context, "other", {}), uuid, time, { line: kept });
  if (subtype === "compact_boundary") thread.boundary = uuid;
  return "bookkeeping";
}

export function readMessageLine(context: LineContext): Kind {
  switch (context.line.type) {
    case "assistant":
      return readAnswer(context);
    case "user":
      return readUser(context);
    case "attachment":
      return readAttachment(context);
    default:
      return readSystem(context);
  }
}
