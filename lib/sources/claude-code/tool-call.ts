// Interprets a Claude Code tool call and its result.

import { field, listField, numberField, textField } from "../../connection/fields";
import type { Attachment, Edit, Question, ToolCall, ToolKind } from "../../transcript/blocks";
import { toSessionId } from "../../transcript/ids";
import { inTag, isInterruption, withoutReminders } from "../jsonl/claude-code-prompts";
import { timeOf } from "../jsonl/reader";
import { failedWith, STOPPED, SUCCEEDED, WAITING } from "../jsonl/records";
import type { PartData } from "./shapes";

const KINDS: [ToolKind, RegExp][] = [
  ["shell", /^(?:Bash|PowerShell)$/],
  ["read", /^(?:Notebook)?Read$/],
  ["edit", /^(?:(?:Multi|Notebook)?Edit|Write)$/],
  ["search", /^(?:Grep|Glob|LS|WebSearch|web_search)$/],
  ["fetch", /^(?:WebFetch|web_fetch)$/],
  ["subagent", /^(?:Agent|Task)$/],
];

/** The input fields that make the best title for a call, in order of preference. */
const TITLES = ["command", "pattern", "file_path", "notebook_path", "url", "query", "skill", "subject", "description"];

export function attachmentOf(block: unknown): Attachment {
  const [mime, data] = [textField(block, "source", "media_type"), textField(block, "source", "data") ?? ""];
  return {
    name: textField(block, "title"),
    mime,
    url: textField(block, "source", "url") ?? `data:${mime};base64,${data}`,
  };
}

const textOf = (content: unknown): string =>
  typeof content === "string"
    ? content
    : listField(content)
        .flatMap((block) => textField(block, "text") ?? [])
        .join("\n");

function hunkOf(hunk: unknown): string {
  const range = (side: string): string => `${numberField(hunk, `${side}Start`)},${numberField(hunk, `${side}Lines`)}`;
  const lines = listField(hunk, "lines").filter((line) => typeof line === "string");
  return `@@ -${range("old")} +${range("new")} @@\n${lines.join("\n")}\n`;
}

function editsOf(file: string | undefined, input: unknown, details: unknown, output: string): Edit[] {
  const patch = listField(details, "structuredPatch").map(hunkOf).join("");
  if (patch) return [{ file, patch }];
  return [input, ...listField(input, "edits")].flatMap((edit) => {
    const after = textField(edit, "new_string") ?? textField(edit, "content") ?? textField(edit, "new_source");
    if (after === undefined) return [];
    const before = textField(edit, "old_string");
    return { file, before, after, overwrites: before === undefined && output.includes("has been updated") };
  });
}

const questionsOf = (input: unknown, details: unknown): Question[] =>
  listField(input, "questions").map((asked) => {
    const question = textField(asked, "question") ?? "";
    const answer = textField(details, "answers", question);
    const options = listField(asked, "options").flatMap((option) => textField(option, "label") ?? []);
    return { question, options, answers: answer ? [answer] : [] };
  });

function taskOf(name: string, input: unknown, output: string): ToolCall["task"] {
  const id = name === "TaskCreate" ? output.match(/#(\w+)/)?.[1] : name === "TaskUpdate" && textField(input, "taskId");
  return id ? { id, content: textField(input, "subject"), status: textField(input, "status") } : undefined;
}

const REFUSED = "The user doesn't want to";

function endingOf(outcome: unknown): Pick<ToolCall, "outcome" | "output"> & Partial<ToolCall> {
  if (!outcome) return { ...WAITING, output: "" };
  const output = withoutReminders(textOf(field(outcome, "block", "content")));
  if (field(outcome, "toolDenialKind") || field(outcome, "toolUseResult", "interrupted")) return { ...STOPPED, output };
  if (!field(outcome, "block", "is_error")) return { ...SUCCEEDED, output };
  if (output.startsWith(REFUSED) || isInterruption(output)) return { ...STOPPED, output };
  const [head = "", code] = output.match(/^Exit code (\d+)\n?/) ?? [];
  const reason = inTag(output, "tool_use_error") ?? output;
  return { ...failedWith(reason, Number(code)), output: code ? output.slice(head.length) : reason };
}

/** These tools return only instructions for the model. */
const INSTRUCTS_ONLY = /^(?:TodoWrite|(?:Enter|Exit)PlanMode|Skill)$/;
const USERS_REASON = "the user said:\n";
/** The instructions that Claude Code appends to a tool's output. */
const TRAILER =
  /\n*(?:\[Request interrupted[^\]]{0,200}\]\s*$|^agentId: \S+ \((?:for resuming|use SendMessage|internal ID)[\s\S]*| You can now continue with the user's answers in mind\.$)/m;

/** The output without the agent's instructions. Undefined if the tool never has any. */
function resultOf(
  name: string,
  { outcome, output }: Pick<ToolCall, "outcome" | "output">,
  details: unknown,
): string | undefined {
  const answer = field(details, "agentId") ? textOf(field(details, "content")) : "";
  if (answer || field(details, "isAsync")) return answer;
  if (output.startsWith(REFUSED)) return output.split(USERS_REASON)[1]?.split("\n\nNote: ")[0] ?? "";
  if (output.startsWith("Async agent launched") || (outcome === "ok" && INSTRUCTS_ONLY.test(name))) return "";
  const mayHaveTrailer = outcome !== "ok" || /^(?:Agent|Task|AskUserQuestion)$/.test(name);
  return mayHaveTrailer ? output.replace(TRAILER, "") : undefined;
}

export function readToolCall({ block, outcome, timestamp, agentId }: PartData): ToolCall {
  const [name = "", input] = [textField(block, "name"), field(block, "input")];
  const kind = KINDS.find(([, names]) => names.test(name))?.[0] ?? "other";
  const details = field(outcome, "toolUseResult");
  const file = textField(input, "file_path") ?? textField(input, "notebook_path");
  const [startedAt, endedAt] = [timeOf(timestamp), timeOf(field(outcome, "timestamp"))];
  const child = textField(details, "agentId") ?? textField(agentId);
  const ending = endingOf(outcome);
  return {
    name,
    callId: textField(block, "id") ?? "",
    kind,
    title: TITLES.map((key) => textField(input, key)).find(Boolean) ?? "",
    files: file && (kind === "read" || kind === "edit") ? [file] : [],
    input,
    ...ending,
    result: resultOf(name, ending, details),
    unwrapped: textOf(field(details, "content")) || undefined,
    attachments: listField(outcome, "block", "content")
      .filter((item) => field(item, "source"))
      .map(attachmentOf),
    startedAt,
    durationMs: startedAt && endedAt ? Math.max(0, endedAt - startedAt) : undefined,
    pruned: false,
    edits: kind === "edit" ? editsOf(file, input, details, ending.output) : [],
    todos: listField(input, "todos").map((todo) => ({
      content: textField(todo, "content") ?? "",
      status: textField(todo, "status") ?? "pending",
    })),
    task: taskOf(name, input, ending.output),
    questions: questionsOf(input, details),
    subagent: kind === "subagent" ? toSessionId(child) : undefined,
  };
}

/** A provider's result is a text, an object with a text or an error code, or a list of texts or of search results. */
function textOfProviderResult(content: unknown): string {
  const piece = (item: unknown): string =>
    textField(item) ??
    ["title", "url", "text", "stdout", "stderr", "error_code"].flatMap((key) => textField(item, key) || []).join("\n");
  return [content].flat().map(piece).join("\n\n");
}

/** A call that the provider ran. `result` is the part that has its result. */
export function readProviderCall(call: PartData, result: PartData | undefined): ToolCall {
  const content = field(result, "block", "content");
  const is_error = field(result, "block", "is_error") ?? field(content, "error_code");
  const outcome = result && {
    timestamp: result.timestamp,
    block: { content: textOfProviderResult(content), is_error },
  };
  return readToolCall({ ...call, outcome });
}
