// Interprets calls to OpenCode's built-in tools. Both versions share this: version 2 renamed some tools and inputs, but
// keeps the old names in history converted from version 1.
import * as v from "valibot";
import { field, listField, textField } from "../../connection/fields";
import type { Block, Edit, Question, ToolCall, ToolKind } from "../../transcript/blocks";
import { toSessionId } from "../../transcript/ids";

const KINDS = new Map<string, ToolKind>([
  ["bash", "shell"],
  ["shell", "shell"],
  ["read", "read"],
  ["edit", "edit"],
  ["multiedit", "edit"],
  ["write", "edit"],
  ["patch", "edit"],
  ["apply_patch", "edit"],
  ["glob", "search"],
  ["grep", "search"],
  ["list", "search"],
  ["codesearch", "search"],
  ["websearch", "search"],
  ["webfetch", "fetch"],
  ["task", "subagent"],
  ["subagent", "subagent"],
]);

/** The input fields that make the best title for a call, in order of preference. */
const TITLES = ["description", "filePath", "path", "url", "query"];

const Todos = v.array(v.object({ content: v.string(), status: v.optional(v.string(), "pending") }));
/** Some models give the list as a string of JSON. */
const AnyTodos = v.fallback(v.optional(v.union([Todos, v.pipe(v.string(), v.parseJson(), Todos)]), []), []);
const Options = v.optional(v.array(v.object({ label: v.string() })), []);
const Questions = v.fallback(v.optional(v.array(v.object({ question: v.string(), options: Options })), []), []);
const Answers = v.fallback(v.array(v.array(v.string())), []);

function questionsOf(input: unknown, metadata: unknown): Question[] {
  return v.parse(Questions, field(input, "questions")).map(({ question, options }, i) => ({
    question,
    options: options.map((option) => option.label),
    answers: v.parse(Answers, field(metadata, "answers"))[i] ?? [],
  }));
}

/** The engine calls a command "completed" whatever its exit code. */
export function failedExit(exitCode: unknown): Pick<ToolCall, "failure" | "exitCode"> {
  return typeof exitCode === "number" && exitCode !== 0 ? { failure: `exit ${exitCode}`, exitCode } : {};
}

/** What both versions send to the model in place of a pruned output. */
export const PRUNED = "[Old tool result content cleared]";

const WRAPPERS: Partial<Record<ToolKind, RegExp>> = {
  read: /^(?:<path>.*<\/path>\n<type>\w+<\/type>\n<(?:content|entries)>\n?|<file>\n|Read file .*\n)|\n?<\/(?:content|entries|file)>\s*$/g,
  subagent: /^<(?:task|subagent) [^>]*>\n?(?:<task_result>\n?)?|(?:\n?<\/task_result>)?\n?<\/(?:task|subagent)>\s*$/g,
};

export function unwrap(kind: ToolKind, output: string): string | undefined {
  const wrapper = WRAPPERS[kind];
  return wrapper && output.replace(wrapper, "");
}

/** A patch can change several files, which only its result lists. */
function editsOf(name: string, named: string | undefined, input: unknown, metadata: unknown): Edit[] {
  const listed = listField(metadata, "files").map((file) => ({
    file: textField(file, "movePath") ?? textField(file, "filePath") ?? textField(file, "file"),
    patch: textField(file, "patch") ?? textField(file, "diff"),
  }));
  if (listed.length > 0) return listed;
  const patch = textField(metadata, "diff");
  if (patch) return [{ file: named, patch }];
  return [input, ...listField(input, "edits")].flatMap((edit) => {
    const after = textField(edit, name === "write" ? "content" : "newString");
    if (after === undefined) return [];
    return {
      file: named,
      before: textField(edit, "oldString"),
      after,
      ...(field(metadata, "exists") === true && { overwrites: true }),
    };
  });
}

type Subject = Pick<ToolCall, "kind" | "title" | "files" | "edits" | "todos" | "questions" | "subagent">;

/** `title` is the engine's own title, if any. For a search it is only the folder, so the pattern is preferred. */
export function subjectOf(name: string, input: unknown, metadata: unknown, title?: string | null): Subject {
  const kind = KINDS.get(name) ?? "other";
  const given = (key: string): string | undefined => textField(input, key);
  const named = given("filePath") ?? (kind === "read" || kind === "edit" ? given("path") : undefined);
  const edits = kind === "edit" ? editsOf(name, named, input, metadata) : [];
  const child = textField(metadata, "sessionID") ?? textField(metadata, "sessionId");
  return {
    kind,
    title: given("command") ?? given("pattern") ?? (title || TITLES.map(given).find(Boolean) || ""),
    files: [
      ...new Set((edits.length > 0 ? edits.map(({ file }) => file) : [named]).filter((file) => file !== undefined)),
    ],
    edits,
    todos: v.parse(AnyTodos, field(input, "todos")),
    questions: questionsOf(input, metadata),
    subagent: kind === "subagent" ? toSessionId(child) : undefined,
  };
}

/** A block as the model receives it: a pruned call has no output, and notes are omitted. */
export function asSentToModel(block: Block): Block[] {
  if (block.type === "note" || block.type === "unknown") return [];
  if (block.type !== "tool" || !block.call.pruned) return [block];
  return [{ ...block, call: { ...block.call, output: PRUNED, unwrapped: undefined, attachments: [] } }];
}
