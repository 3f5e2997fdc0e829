// Splits a tool call into readable sections. The page, the exports and search all use these.

import type { Edit, ToolCall } from "../transcript/blocks";
import { withoutAnsi } from "./ansi";

export interface Section {
  /** A "field" is one short value of the input. "terminal" text may contain colour codes. */
  kind: "field" | "code" | "diff" | "markdown" | "terminal";
  label?: string;
  text: string;
  language?: string;
}

const MAX_FIELD_LENGTH = 200;
/** Values nested deeper than this are shown as JSON. */
const MAX_DEPTH = 6;

/** Flattens a value into its leaves and their paths, so that code is shown as written and not JSON-escaped. */
export function leavesOf(value: unknown, path: string[] = []): [label: string, text: string][] {
  if (value == null || value === "") return [];
  if (typeof value !== "object") return [[path.join("."), String(value)]];
  if (path.length === MAX_DEPTH) return [[path.join("."), JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

const prefixed = (sign: string, text = ""): string =>
  text && `${sign}${text.replace(/\r?\n$/, "").replace(/\r?\n/g, `\n${sign}`)}\n`;

/** An edit's diff without its file header. Empty if the change is not known. */
export const diffOfEdit = ({ patch, before, after }: Edit): string =>
  patch?.replace(/^(?:(?:Index: |={5}|diff --git |index |--- |\+\+\+ ).*\n)+(?=@@)/, "") ||
  prefixed("-", before) + prefixed("+", after);

export function countLines(diff: string): { added: number; removed: number } {
  return { added: diff.match(/^\+/gm)?.length ?? 0, removed: diff.match(/^-/gm)?.length ?? 0 };
}

const isShort = (text: string): boolean => text.length <= MAX_FIELD_LENGTH && !text.includes("\n");

function ofValue({ kind, title }: ToolCall, [label, text]: [string, string]): Section {
  if (kind === "shell" && text === title) return { kind: "code", text, language: "bash" };
  if (isShort(text)) return { kind: "field", label, text };
  return { kind: kind === "subagent" ? "markdown" : "code", label, text };
}

/** The label of one word of a command that is given as a list. The call's title has the command as one line. */
const COMMAND_WORD = /^(?:command|cmd)\.\d+$/;

/** Whether a diff, a to-do list or a list of questions is shown in place of the input. A command is always shown. */
export const isInputReplaced = ({ kind, edits, todos, questions }: ToolCall): boolean =>
  kind !== "shell" && edits.length + todos.length + questions.length > 0;

function ofInput(call: ToolCall): Section[] {
  const diffs = call.edits.flatMap((edit): Section[] => [
    ...(edit.file ? [{ kind: "field" as const, label: "file", text: edit.file }] : []),
    { kind: "diff", text: diffOfEdit(edit) },
  ]);
  if (isInputReplaced(call)) return diffs;
  const leaves = leavesOf(call.input);
  const others = leaves.filter(([label]) => !COMMAND_WORD.test(label));
  const command: [string, string][] = others.length < leaves.length ? [["command", call.title]] : [];
  return (call.kind === "shell" ? [...command, ...others] : leaves).map((leaf) => ofValue(call, leaf));
}

function ofOutput({ kind, outcome, exitCode, files, output, unwrapped = output, todos }: ToolCall): Section {
  if (outcome === "failed" && kind !== "shell" && exitCode === undefined)
    return { kind: "terminal", label: "Error", text: output };
  if (kind === "read") return { kind: "code", text: unwrapped, language: files[0]?.match(/\.(\w+)$/)?.[1] };
  if (kind === "subagent") return { kind: "markdown", label: "Its answer", text: unwrapped };
  // A to-do tool's output only repeats its input.
  return { kind: "terminal", text: todos.length > 0 ? "" : output };
}

export const sectionsOf = (call: ToolCall): Section[] => [...ofInput(call), ofOutput(call)].filter(({ text }) => text);

export const plainTextOf = ({ kind, text }: Section): string => (kind === "terminal" ? withoutAnsi(text) : text);
