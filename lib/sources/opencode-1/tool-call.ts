// What a tool call is about, in the shapes that OpenCode's own tools use.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import type { PartData } from "./shapes";

/** The call in a few words. */
export function toolTitle({ state }: PartData): string {
  const named = ["command", "description", "filePath", "pattern", "url", "query"].map((key) =>
    textField(state, "input", key),
  );
  return (named[0] ?? (state?.title || named.find(Boolean)) ?? "").slice(0, 300);
}

export function toolDuration({ state }: PartData): number | undefined {
  return state?.time?.start != null && state.time.end != null ? state.time.end - state.time.start : undefined;
}

export function toolInput({ state }: PartData): string {
  const input = state?.input ?? {};
  return typeof input === "string" ? input : JSON.stringify(input, null, 2);
}

const prefixed = (sign: string, text = ""): string => text && `${text.replace(/\n$/, "").replace(/^/gm, sign)}\n`;

export function toolDiff({ tool, state }: PartData): string | undefined {
  const given = (key: string): string | undefined => textField(state, "input", key);
  const made =
    tool === "write"
      ? prefixed("+", given("content"))
      : prefixed("-", given("oldString")) + prefixed("+", given("newString"));
  return textField(state, "metadata", "diff") || made || undefined;
}

const Todos = v.array(v.object({ content: v.string(), status: v.optional(v.string(), "pending") }));
/** Some models give the list as a string of JSON. */
const AnyTodos = v.fallback(v.union([Todos, v.pipe(v.string(), v.parseJson(), Todos)]), []);

export const todosOf = ({ state }: PartData): v.InferOutput<typeof Todos> =>
  v.parse(AnyTodos, field(state, "input", "todos"));

const Questions = v.fallback(
  v.array(v.object({ question: v.string(), options: v.optional(v.array(v.object({ label: v.string() })), []) })),
  [],
);
const Answers = v.fallback(v.array(v.array(v.string())), []);

export function questionsOf({ state }: PartData): { question: string; options: string[]; answers: string[] }[] {
  const answers = v.parse(Answers, field(state, "metadata", "answers"));
  return v.parse(Questions, field(state, "input", "questions")).map(({ question, options }, i) => ({
    question,
    options: options.map((option) => option.label),
    answers: answers[i] ?? [],
  }));
}
