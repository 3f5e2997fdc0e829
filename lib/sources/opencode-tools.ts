// What a call of one of OpenCode's own tools is about. Both versions need this: 2 has renamed some tools and their
// inputs, and keeps the old names in the history that it takes over from 1.
import * as v from "valibot";
import { field, listField, textField } from "../connection/fields";
import type { Question, ToolCall, ToolKind } from "../transcript/blocks";
import { toSessionId } from "../transcript/ids";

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

/** The inputs that say most about a call, the best first. */
const TITLES = ["description", "filePath", "pattern", "path", "url", "query"];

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

type Subject = Pick<ToolCall, "kind" | "title" | "files" | "edit" | "todos" | "questions" | "subagent">;

/** `title` is the engine's own, if it gave one. */
export function subjectOf(name: string, input: unknown, metadata: unknown, title?: string | null): Subject {
  const kind = KINDS.get(name) ?? "other";
  const given = (key: string): string | undefined => textField(input, key);
  // A patch can change several files, which only its result lists.
  const changed = listField(metadata, "files");
  const named = given("filePath") ?? (kind === "read" || kind === "edit" ? given("path") : undefined);
  const files = [named, ...changed.map((file) => textField(file, "filePath") ?? textField(file, "file"))];
  const patches = changed.flatMap((file) => textField(file, "patch") ?? []);
  const child = textField(metadata, "sessionID") ?? textField(metadata, "sessionId");
  return {
    kind,
    title: given("command") ?? (title || TITLES.map(given).find(Boolean) || ""),
    files: [...new Set(files.filter((file) => file !== undefined))],
    edit: {
      patch: textField(metadata, "diff") ?? (patches.join("") || undefined),
      before: given("oldString"),
      after: given(name === "write" ? "content" : "newString"),
    },
    todos: v.parse(AnyTodos, field(input, "todos")),
    questions: questionsOf(input, metadata),
    subagent: kind === "subagent" ? toSessionId(child) : undefined,
  };
}
