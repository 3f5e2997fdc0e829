// Interprets a Codex tool call: from the item that shows what it did, or else from the call and its output.

import { field, listField, numberField, textField } from "../../connection/fields";
import type { Edit, ToolCall, ToolKind } from "../../transcript/blocks";
import { toSessionId } from "../../transcript/ids";
import { isLine, timeOf } from "../jsonl/reader";
import { failedWith, PLAIN_CALL, STOPPED, SUCCEEDED, WAITING } from "../jsonl/records";
import { parseJson } from "../parse-json";
import { editsInCommand, editsInPatch } from "./patch";
import type { PartData } from "./shapes";

export function parseIfJson(text: unknown): unknown {
  try {
    return typeof text === "string" && text.startsWith("{") ? parseJson(text) : text;
  } catch {
    return text;
  }
}

export const textOf = (content: unknown, between = "\n"): string =>
  typeof content === "string"
    ? content
    : listField(content)
        .flatMap((piece) => textField(piece, "text") ?? [])
        .join(between);

/** A script's own call adds nothing to the items that it produced, unless the script failed. */
export const isShownByItems = ({ covered, output }: PartData): boolean =>
  !!covered && !!output && !textOf(field(output, "payload", "output")).startsWith("Script failed");

const ABORTED = /^(?:Wall time.*\n)?aborted\b/;

export const wasAborted = ({ output }: PartData): boolean => ABORTED.test(textOf(field(output, "payload", "output")));

/** The command without the shell invocation around it. */
function commandOf(command: unknown): string {
  const words = listField(command).filter((word) => typeof word === "string");
  return textField(command) ?? (/^(?:-l?c|-Command)$/.test(words.at(-2) ?? "") ? words.slice(-1) : words).join(" ");
}

function editOf([path, change]: [string, unknown]): Edit {
  const [file, content] = [textField(change, "move_path") ?? path, textField(change, "content")];
  const whole = field(change, "type") === "delete" ? { before: content } : { after: content };
  return { file, patch: textField(change, "unified_diff"), ...whole };
}

type Subject = Pick<ToolCall, "kind" | "title"> & Partial<ToolCall>;

function editing(edits: Edit[]): Subject {
  const files = edits.flatMap(({ file }) => file ?? []);
  return { kind: "edit", title: files.join(", "), files, edits };
}

function subjectOf(name: string, input: unknown): Subject {
  const given = (key: string): string | undefined => textField(input, key);
  const command = commandOf(field(input, "cmd") ?? field(input, "command"));
  if (name === "apply_patch") return editing(editsInPatch(textField(input) ?? given("input") ?? ""));
  if (command) return { ...editing(editsInCommand(command, input)), kind: "shell", title: command };
  if (name === "spawn_agent") return { kind: "subagent", title: given("task_name") ?? given("message") ?? "" };
  if (name === "view_image") return { kind: "read", title: given("path") ?? "", files: [given("path") ?? []].flat() };
  if (name === "web_search")
    return { kind: given("url") ? "fetch" : "search", title: given("url") ?? given("query") ?? "" };
  const todos = listField(input, "plan").map((step) => ({
    content: textField(step, "step") ?? "",
    status: textField(step, "status") ?? "pending",
  }));
  const questions = listField(input, "questions").map((asked) => ({
    question: textField(asked, "question") ?? "",
    options: listField(asked, "options").flatMap((option) => textField(option, "label") ?? []),
    answers: [],
  }));
  return { kind: "other", title: textField(input)?.split("\n")[0] ?? "", todos, questions };
}

type Result = Pick<ToolCall, "outcome" | "output"> & Partial<ToolCall>;

/** A command's output either follows a few header lines, or is a field of a JSON object. */
function resultOf(given: unknown): Result {
  const text = textOf(field(given, "content") ?? given);
  const json = parseIfJson(text);
  const [head = ""] = text.match(/^(?:Chunk ID|Exit code|Wall time|Script )(?:.*\n){1,6}?Output:\n*/) ?? [];
  const output = textField(json, "output") ?? text.slice(head.length);
  const code =
    numberField(json, "metadata", "exit_code") ?? Number(head.match(/(?:Exit code:|exited with code) (-?\d+)/)?.[1]);
  if (ABORTED.test(text)) return { ...STOPPED, output };
  const hasFailed = code || /^(?:Script failed|apply_patch verification failed|failed to |unsupported call)/.test(text);
  return { ...(hasFailed ? failedWith(output.replace(/^Script error:/, ""), code) : SUCCEEDED), output };
}

function fromCall(call: unknown, output: unknown): ToolCall {
  const name = textField(call, "name") ?? textField(call, "type")?.replace(/_call$/, "") ?? "";
  const input = field(call, "input") ?? parseIfJson(field(call, "arguments")) ?? field(call, "action");
  // The provider runs a web search itself, so no output line follows.
  const unanswered = field(call, "action") && field(call, "status") === "completed" ? SUCCEEDED : WAITING;
  const result = output ? resultOf(field(output, "output")) : { ...unanswered, output: "" };
  const subject = subjectOf(name, input);
  const answers = field(subject.questions?.length ? parseIfJson(result.output) : undefined, "answers");
  for (const [i, question] of subject.questions?.entries() ?? []) {
    const id = textField(listField(input, "questions")[i], "id") ?? "";
    question.answers = listField(answers, id, "answers").filter((answer) => typeof answer === "string");
  }
  return { ...PLAIN_CALL, name, callId: textField(call, "call_id") ?? "", input, ...subject, ...result };
}

const COMMAND_KINDS = new Map<unknown, ToolKind>([
  ["read", "read"],
  ["search", "search"],
  ["list_files", "search"],
]);

function ofCommand(item: unknown): Partial<ToolCall> {
  const [cmd, steps] = [commandOf(field(item, "command")), listField(item, "parsed_cmd")];
  const [kind = "shell", ...others] = new Set(steps.map((step) => COMMAND_KINDS.get(field(step, "type"))));
  const files = steps.flatMap((step) => (field(step, "type") === "read" ? (textField(step, "path") ?? []) : []));
  const output = textField(item, "aggregated_output") ?? "";
  return { name: "exec_command", kind: others.length > 0 ? "shell" : kind, title: cmd, input: { cmd }, files, output };
}

function ofItem(item: unknown): Partial<ToolCall> {
  const at = (key: string): string => textField(item, key) ?? "";
  switch (at("type")) {
    case "CommandExecution":
      return ofCommand(item);
    case "FileChange": {
      const changes = field(item, "changes");
      const edits = isLine(changes) ? Object.entries(changes).map(editOf) : [];
      return { name: "apply_patch", ...editing(edits), input: changes, output: at("stdout") + at("stderr") };
    }
    case "SubAgentActivity":
      return { name: "spawn_agent", kind: "subagent", subagent: toSessionId(at("agent_thread_id")) };
    case "WebSearch":
      return { name: "web_search", kind: "search", title: at("query"), input: { query: at("query") } };
    case "ImageView":
      return { name: "view_image", ...subjectOf("view_image", item), input: { path: at("path") } };
    case "CollabAgentToolCall":
      return {};
    default: {
      const name = [at("server"), at("tool") || at("type")].filter(Boolean).join(".");
      const output = textField(item, "error", "message") ?? textOf(field(item, "result", "content"));
      return { name, input: field(item, "arguments"), output };
    }
  }
}

function withItem(call: ToolCall, item: unknown, isCutShort: boolean): ToolCall {
  const shown = { ...call, name: call.name || (textField(item, "tool") ?? ""), ...ofItem(item) };
  const [status, code] = [field(item, "status"), numberField(item, "exit_code")];
  // A shell reports an exit code above 128 for a command that a signal ended.
  const isStopped = status === "declined" || (isCutShort && !!code && (code < 0 || code > 128));
  const ending = code || status === "failed" ? failedWith(shown.output, code) : SUCCEEDED;
  return {
    ...shown,
    callId: textField(item, "id") ?? "",
    exitCode: undefined,
    failure: undefined,
    ...(isStopped ? STOPPED : ending),
  };
}

export function readToolCall({ call, output, item }: PartData, isCutShort: boolean): ToolCall {
  const plain = fromCall(field(call, "payload"), field(output, "payload"));
  const startedAt = numberField(item, "payload", "started_at_ms") ?? timeOf(field(call, "timestamp"));
  const endedAt = numberField(item, "payload", "completed_at_ms") ?? timeOf(field(output, "timestamp"));
  const durationMs = startedAt && endedAt ? Math.max(0, endedAt - startedAt) : undefined;
  return { ...(item ? withItem(plain, field(item, "payload", "item"), isCutShort) : plain), startedAt, durationMs };
}
