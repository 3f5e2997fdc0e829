// What a tool call is about, in the shapes that OpenCode 1's own tools use.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import type { Question, ToolCall, ToolKind } from "../../transcript/blocks";
import { toSessionId } from "../../transcript/ids";
import { PROGRESS, type Progress } from "../../transcript/interpreter";
import type { PartData } from "./shapes";

const KINDS = new Map<string, ToolKind>([
  ["bash", "shell"],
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
]);

/** The inputs that say most about a call, the best first. */
const TITLES = ["description", "filePath", "pattern", "url", "query"];

/** How the shell tool ends its output when the user stops it. The engine still calls that "completed". */
const STOPPED_COMMAND = "User aborted the command\n</shell_metadata>";

const Todos = v.array(v.object({ content: v.string(), status: v.optional(v.string(), "pending") }));
/** Some models give the list as a string of JSON. */
const AnyTodos = v.fallback(v.optional(v.union([Todos, v.pipe(v.string(), v.parseJson(), Todos)]), []), []);
const Options = v.optional(v.array(v.object({ label: v.string() })), []);
const Questions = v.fallback(v.optional(v.array(v.object({ question: v.string(), options: Options })), []), []);
const Answers = v.fallback(v.array(v.array(v.string())), []);

type State = PartData["state"];

export function toolProgress(state: State): Progress {
  if (state?.status === "pending") return PROGRESS.begun;
  return state?.status === "running" ? PROGRESS.running : PROGRESS.finished;
}

/** The engine calls a command "completed" whatever its exit code. */
function failureOf(state: State): Pick<ToolCall, "failure" | "exitCode"> {
  if (state?.status === "error") return { failure: textField(state, "error") || "failed" };
  const exitCode = field(state, "metadata", "exit");
  return typeof exitCode === "number" && exitCode !== 0 ? { failure: `exit ${exitCode}`, exitCode } : {};
}

function outcomeOf(state: State, output: string, failure: string | undefined): ToolCall["outcome"] {
  if (toolProgress(state) !== PROGRESS.finished) return "waiting";
  if (field(state, "metadata", "interrupted") === true || output.endsWith(STOPPED_COMMAND)) return "stopped";
  return failure ? "failed" : "ok";
}

/** A patch can change several files, which only its result lists. */
function filesOf(state: State): string[] {
  const patched = [field(state, "metadata", "files") ?? []].flat();
  return [field(state, "input"), ...patched].flatMap((item) => textField(item, "filePath") ?? []);
}

function questionsOf(state: State): Question[] {
  return v.parse(Questions, field(state, "input", "questions")).map(({ question, options }, i) => ({
    question,
    options: options.map((option) => option.label),
    answers: v.parse(Answers, field(state, "metadata", "answers"))[i] ?? [],
  }));
}

export function readToolCall({ id, tool, callID, state }: PartData): ToolCall {
  const name = tool ?? "tool";
  const kind = KINDS.get(name) ?? "other";
  const given = (key: string): string | undefined => textField(state, "input", key);
  const output =
    textField(state, "output") ?? textField(state, "error") ?? textField(state, "metadata", "output") ?? "";
  const { failure, exitCode } = failureOf(state);
  const { start, end, compacted } = state?.time ?? {};
  return {
    name,
    callId: callID ?? id,
    kind,
    title: given("command") ?? (state?.title || TITLES.map(given).find(Boolean) || ""),
    files: filesOf(state),
    input: state?.input === undefined ? {} : state.input,
    output,
    outcome: outcomeOf(state, output, failure),
    status: state?.status,
    failure,
    exitCode,
    durationMs: start != null && end != null ? end - start : undefined,
    pruned: compacted != null,
    edit: {
      patch: textField(state, "metadata", "diff"),
      before: given("oldString"),
      after: given(name === "write" ? "content" : "newString"),
    },
    todos: v.parse(AnyTodos, field(state, "input", "todos")),
    questions: questionsOf(state),
    subagent: kind === "subagent" ? toSessionId(textField(state, "metadata", "sessionId")) : undefined,
  };
}
