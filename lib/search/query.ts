// Parses a search query, and defines its filter keys.

import { projectFolderOf } from "../privacy/projects";
import { containing, oneOf, timeKeys } from "../query/keys";
import { projectKey, toComparablePath } from "../query/project-key";
import { type FilterKey, parseQuery, type Query, toComparable, tokensIn } from "../query/syntax";
import type { Config } from "../settings/settings";
import { AGENTS, agentWith } from "../sources/agents";
import { isSameCommit } from "../transcript/commits";
import type { Message } from "../transcript/message";
import type { Field, FieldFilter } from "./fields";
import { createWordMatcher, type WordMatcher } from "./words";

/** A message, as filter keys see it. */
export interface Candidate {
  created: number;
  has(filter: FieldFilter): boolean;
  /** The message's row, loaded only if the query `needsRows`. State and stars change too often to be indexed. */
  row?: Message;
}

export interface Search extends Query<Candidate> {
  words: WordMatcher;
  /** Every filter that `passes` may ask a candidate about. */
  filters: FieldFilter[];
  /** Whether it has any key, even a negated one. */
  hasKeys: boolean;
  needsRows: boolean;
  /** What the query's keys ask about. A result then shows that, and not just the start of its message. */
  subject: "edits" | "failures" | undefined;
  /** Selects the files that the query asks about, if it asks about any. */
  files: FieldFilter | undefined;
}

interface FieldValue {
  value: string;
  config: Config;
}

const FLAGS = ["error", "starred", "pending", "committed", "local"] as const;
const HAS_FAILED: FieldFilter = { field: "is", accepts: () => true };

function hasFlag(candidate: Candidate, flag: (typeof FLAGS)[number]): boolean {
  if (flag === "error") return candidate.has(HAS_FAILED);
  return flag === "starred" ? !!candidate.row?.starred : candidate.row?.state === flag;
}

function isNamedBy(value: string, file: string): boolean {
  const [piece, path] = [value.replaceAll("\\", "/"), toComparablePath(file)];
  return piece.startsWith("=") ? path === piece.slice(1) : path.includes(piece.replace(/^\.\//, "/"));
}

function foldersAt({ value, config }: FieldValue): string[] {
  const [projectId, directory]: [string, string] = JSON.parse(value);
  return [projectFolderOf({ about: projectId ? { projectId } : null, directory }, config), directory];
}

/** An agent's name as the `agent:` key takes it. */
export const agentKeyValue = (name: string): string => toComparable(name).replace(/[\s_]+/g, "-");
export const AGENT_NAMES = [...new Set(AGENTS.map(({ agent }) => agent))];

const lettersOf = (name: string): string => toComparable(name).replace(/[\s_-]/g, "");

/** The names that begin with what was typed, such as "claude". */
export const agentsMeantBy = (typed: string): string[] =>
  AGENT_NAMES.filter((name) => lettersOf(name).startsWith(lettersOf(typed)));

const anyOf = (words: string[]): FilterKey<FieldValue> => oneOf(words, ({ value }, word) => value === word);
const partOf = (what: string): FilterKey<FieldValue> => containing(what, ({ value }) => value);

/** Each key with the field whose values it tests. */
const FIELD_KEYS: Record<string, [Field, FilterKey<FieldValue>]> = {
  role: ["role", anyOf(["user", "assistant"])],
  has: ["has", anyOf(["prompt", "edit", "failed-command"])],
  within: ["within", anyOf(["subagent", "copy", "program"])],
  tool: ["tools", partOf("a tool's name, such as bash")],
  failedtool: [
    "failedTool",
    {
      takes: "the whole name of a tool whose call failed",
      test: (typed) => (tool) => toComparablePath(tool.value) === typed,
    },
  ],
  model: ["model", partOf("part of a model's name")],
  file: [
    "file",
    {
      takes: "part of a file's path, or = and all of it",
      isText: true,
      test: (typed) => (file) => isNamedBy(typed, file.value),
    },
  ],
  project: ["location", projectKey(foldersAt)],
  session: ["session", { ...partOf("part of a session's id or title"), isText: true }],
  agent: [
    "format",
    {
      takes: AGENT_NAMES.map(agentKeyValue).join(", "),
      test(typed) {
        const meant = agentsMeantBy(typed);
        return meant.length > 0 ? (format) => meant.includes(agentWith(format.value).agent) : undefined;
      },
    },
  ],
  branch: [
    "branch",
    {
      takes: "part of a branch's name, or = and all of it",
      isText: true,
      test: (typed) => (branch) => isNamedBy(typed, branch.value),
    },
  ],
  commit: [
    "commit",
    {
      takes: "a commit's hash, or its start",
      test: (typed) => (/^[\da-f]+$/.test(typed) ? (commit) => isSameCommit(typed, commit.value) : undefined),
    },
  ],
};

/** Adds each filter that the key makes to `filters`. */
function keyOnField(field: Field, key: FilterKey<FieldValue>, filters: FieldFilter[]): FilterKey<Candidate> {
  return {
    ...key,
    test(typed) {
      const test = key.test(typed);
      if (!test) return undefined;
      const filter: FieldFilter = { field, accepts: (value, config) => test({ value, config }) };
      filters.push(filter);
      return (candidate) => candidate.has(filter);
    },
  };
}

export function parseSearch(text: string, now: number): Search {
  const filters: FieldFilter[] = [];
  const fieldKeys = Object.entries(FIELD_KEYS).map(([name, [field, key]]) => [name, keyOnField(field, key, filters)]);
  const query = parseQuery<Candidate>(text, {
    ...Object.fromEntries(fieldKeys),
    is: oneOf(FLAGS, hasFlag),
    ...timeKeys<Candidate>(({ created }) => created, now),
  });
  const tokens = tokensIn(text);
  const valuesOf = (name: string, negatedToo: boolean): string[] =>
    tokens
      .filter(({ key, negated }) => key?.toLowerCase() === name && (negatedToo || !negated))
      .flatMap(({ items }) => items.flatMap((item) => toComparable(item.text) || []));
  const [paths, flags] = [valuesOf("file", false), valuesOf("is", true)];
  const isAboutEdits = valuesOf("has", false).some((value) => value.startsWith("e"));
  const isAboutFailures =
    valuesOf("has", false).some((value) => value.startsWith("f")) ||
    valuesOf("is", false).some((value) => value.startsWith("e")) ||
    valuesOf("failedtool", false).length > 0;
  const files: FieldFilter = {
    field: isAboutEdits ? "changed" : "file",
    accepts: (file) => paths.length === 0 || paths.some((path) => isNamedBy(path, file)),
  };
  return {
    ...query,
    subject: isAboutEdits ? "edits" : isAboutFailures ? "failures" : undefined,
    words: createWordMatcher(query),
    filters: flags.length > 0 ? [...filters, HAS_FAILED] : filters,
    hasKeys: tokens.some(({ key }) => key),
    needsRows: flags.some((value) => !value.startsWith("e")),
    files: isAboutEdits || paths.length > 0 ? files : undefined,
  };
}
