// Adds whole tables to the end of a TOML file, and takes them out again. The rest of its text stays as it was, and each
// result is parsed to make sure of that.

import { parse, stringify } from "smol-toml";
import { errorMessage } from "../../../lib/connection/failure";
import { field } from "../../../lib/connection/fields";
import { isSameJson } from "../../../lib/transcript/hash";
import type { Edit, Wanted } from "./edits";

/** A header, and all that follows up to the last line before the next header that is neither blank nor a comment. */
const TABLE = /(?:^|\r?\n)[ \t]*(\[[^\r\n]*\])[^\r\n]*(?:\r?\n(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*[ \t]*[^\s#[][^\r\n]*)*/g;

export function parseToml(text: string): object {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw new Error(`it is not valid TOML (${errorMessage(error).split("\n")[0]})`);
  }
}

function isHeaderWithin(header: string, path: string[]): boolean {
  try {
    return field(parseToml(header), ...path) !== undefined;
  } catch {
    return false;
  }
}

/** Every value outside the table at `path`. */
function otherValues(value: unknown, path: string[], at: string[] = []): string[] {
  if (at.length === path.length && at.every((key, i) => key === path[i])) return [];
  if (typeof value !== "object" || value === null || value instanceof Date) return [`${at} ${value}`];
  return Object.entries(value)
    .flatMap(([key, inner]) => otherValues(inner, path, [...at, key]))
    .sort();
}

/** Returns the text without the table and those inside it, and their text. */
function takeOut(text: string, path: string[]): [rest: string, taken: string] {
  const found = [...text.matchAll(TABLE)].filter(([, header = ""]) => isHeaderWithin(header, path));
  const rest = found.reduceRight((kept, { 0: table, index }) => {
    const [before, after] = [kept.slice(0, index), kept.slice(index + table.length)];
    // A table was added with a line break on each side, and both go unless two lines would then be joined.
    const shorter = after.replace(/^\r?\n/, "");
    return before + (/[^\n]$/.test(before) && /^[^\r\n]/.test(shorter) ? after : shorter);
  }, text);
  const isExact = field(parseToml(rest), ...path) === undefined;
  if (!isExact || !isSameJson(otherValues(parseToml(rest), path), otherValues(parseToml(text), path)))
    throw new Error(`its “${path.join(".")}” is not written as a table of its own`);
  return [rest, found.map(([table]) => table.trim()).join("\n")];
}

function append(text: string, table: string): string {
  const longer = text + `\n${table}\n`.replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n");
  try {
    parseToml(longer);
  } catch {
    throw new Error(
      `${table.split("\n")[0]} cannot be added, because the table around it is written inline, in braces`,
    );
  }
  return longer;
}

/** The user may have added more values to the table. */
const hasTable = (text: string, path: string[], wanted: unknown): boolean =>
  Object.entries(wanted ?? {}).every(([key, value]) => isSameJson(field(parseToml(text), ...path, key), value));

export const withEdits = (text: string, edits: Edit[]): string =>
  edits.reduce((edited, { path, after }) => append(takeOut(edited, path)[0], after), text);

export function editsFor(text: string, wanted: Wanted[]): Edit[] {
  const edits = wanted
    .filter(({ path, value }) => !hasTable(text, path, value))
    .map(({ path, value }) => ({
      path,
      before: takeOut(text, path)[1] || undefined,
      after: stringify(path.reduceRight((inner, key) => ({ [key]: inner }), value)).trim(),
    }));
  // This throws if an edit cannot be made.
  withEdits(text, edits);
  return edits;
}

/** A table whose values the user has changed since stays. */
export const withoutEdits = (text: string, edits: Edit[]): string =>
  edits.reduceRight((edited, { path, before, after }) => {
    if (!hasTable(edited, path, field(parseToml(after), ...path))) return edited;
    const [rest] = takeOut(edited, path);
    return before ? append(rest, before) : rest;
  }, text);

/** An earlier table is not shown, because it may hold a key. */
export const describeEdits = (edits: Edit[], direction: "apply" | "undo"): string[] =>
  edits.flatMap(({ after }) => after.split("\n").map((line) => `  ${direction === "apply" ? "+" : "-"} ${line}`));
