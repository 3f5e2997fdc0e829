// Parses a search query, and defines its filter keys.

import { containing, oneOf, timeKeys } from "../query/keys";
import { projectKey, toComparablePath } from "../query/project-key";
import { type FilterKey, parseQuery, type Query, toComparable, tokensIn } from "../query/syntax";
import type { Message } from "../transcript/message";
import { type Session, titleOf } from "../transcript/session";
import type { DocFields } from "./doc";
import { createWordMatcher, type WordMatcher } from "./words";

export interface Candidate {
  head: DocFields;
  session: Session;
  /** The folder by which the session's project is named. */
  home: string;
  /** The message's row, loaded only if the query `needsRows`. State and stars change too often to be indexed. */
  row?: Message;
}

export interface Search extends Query<Candidate> {
  words: WordMatcher;
  needsRows: boolean;
  /** What the query's keys ask about. A result then shows that, and not just the start of its message. */
  subject: "edits" | "failures" | undefined;
  /** The message's files that the query asks about. */
  filesOf(head: DocFields): string[];
}

const FLAGS = ["error", "starred", "pending", "committed", "local"] as const;

function hasFlag({ head, row }: Candidate, flag: (typeof FLAGS)[number]): boolean {
  if (flag === "error") return head.failed;
  return flag === "starred" ? !!row?.starred : row?.state === flag;
}

const CONTENT_TESTS = {
  prompt: (head: DocFields) => head.isPrompt,
  edit: (head: DocFields) => head.changed.length > 0,
  "failed-command": (head: DocFields) => head.failedCommands > 0,
};

const PLACE_TESTS = {
  subagent: ({ session }: Candidate) => !!session.parentId,
  copy: ({ head }: Candidate) => head.isCopy,
  program: ({ session }: Candidate) => !!session.about?.byProgram,
};

function isNamedBy(value: string, file: string): boolean {
  const [piece, path] = [value.replaceAll("\\", "/"), toComparablePath(file)];
  return piece.startsWith("=") ? path === piece.slice(1) : path.includes(piece.replace(/^\.\//, "/"));
}

function keysFor(now: number): Record<string, FilterKey<Candidate>> {
  return {
    role: oneOf(["user", "assistant"], ({ head }, role) => (head.role === "user") === (role === "user")),
    is: oneOf(FLAGS, hasFlag),
    has: oneOf(["prompt", "edit", "failed-command"], ({ head }, what) => CONTENT_TESTS[what](head)),
    within: oneOf(["subagent", "copy", "program"], (candidate, what) => PLACE_TESTS[what](candidate)),
    tool: containing("a tool's name, such as bash", ({ head }) => head.tools),
    failedtool: {
      takes: "the whole name of a tool whose call failed",
      test:
        (value) =>
        ({ head }) =>
          head.failedTools.some((name) => toComparablePath(name) === value),
    },
    model: containing("part of a model's name", ({ head }) => head.model),
    file: {
      takes: "part of a file's path, or = and all of it",
      isText: true,
      test:
        (value) =>
        ({ head }) =>
          head.files.some((file) => isNamedBy(value, file)),
    },
    project: projectKey(({ home, session }) => [home, session.directory]),
    session: {
      ...containing("part of a session's id or title", ({ session }) => `${session.id} ${titleOf(session)}`),
      isText: true,
    },
    ...timeKeys(({ head }) => head.created, now),
  };
}

export function parseSearch(text: string, now: number): Search {
  const keys = keysFor(now);
  const query = parseQuery(text, keys);
  const tokens = tokensIn(text);
  const valuesOf = (name: string, negatedToo: boolean): string[] =>
    tokens
      .filter(({ key, negated }) => key?.toLowerCase() === name && (negatedToo || !negated))
      .flatMap(({ items }) => items.map((item) => toComparable(item.text)));
  const paths = valuesOf("file", false).filter(Boolean);
  const isAboutEdits = valuesOf("has", false).some((value) => value.startsWith("e"));
  const isAboutFailures =
    valuesOf("has", false).some((value) => value.startsWith("f")) ||
    valuesOf("is", false).some((value) => value.startsWith("e")) ||
    valuesOf("failedtool", false).length > 0;
  return {
    ...query,
    subject: isAboutEdits ? "edits" : isAboutFailures ? "failures" : undefined,
    words: createWordMatcher(query),
    needsRows: valuesOf("is", true).some((value) => !value.startsWith("e")),
    filesOf(head) {
      const files = isAboutEdits ? head.changed : head.files;
      if (paths.length === 0) return isAboutEdits ? files : [];
      return files.filter((file) => paths.some((path) => isNamedBy(path, file)));
    },
  };
}
