// The keys of a search.

import { containing, oneOf, timeKeys } from "../log/filter-keys";
import { type FilterKey, parseQuery, type Query, toComparable, tokensIn } from "../log/filter-syntax";
import { type Message, type Session, titleOf } from "../transcript/records";
import type { Head } from "./doc";
import { projectKey, spellable } from "./project-key";
import { type Words, wordsOf } from "./words";

export interface Candidate {
  head: Head;
  session: Session;
  /** The folder by which the session's project is named. */
  home: string;
  /** Its state and its star change too often for the index, so its row is read if the query `needsRows`. */
  row?: Message;
}

export interface Search extends Query<Candidate> {
  words: Words;
  needsRows: boolean;
  /** Of a message's files, those that the query is about. */
  filesOf(head: Head): string[];
}

const TRAITS = ["error", "starred", "pending", "committed", "local"] as const;

function isSo({ head, row }: Candidate, trait: (typeof TRAITS)[number]): boolean {
  if (trait === "error") return head.failed;
  return trait === "starred" ? !!row?.starred : row?.state === trait;
}

const HOLDINGS = {
  prompt: (head: Head) => head.isPrompt,
  edit: (head: Head) => head.changed.length > 0,
  "failed-command": (head: Head) => head.failedCommands > 0,
};

function isNamedBy(value: string, file: string): boolean {
  const [piece, path] = [value.replaceAll("\\", "/"), spellable(file)];
  return piece.startsWith("=") ? path === piece.slice(1) : path.includes(piece.replace(/^\.\//, "/"));
}

function keysFor(now: number): Record<string, FilterKey<Candidate>> {
  return {
    role: oneOf(["user", "assistant", "agent"], ({ head }, role) => (head.role === "user") === (role === "user")),
    is: oneOf(TRAITS, isSo),
    has: oneOf(["prompt", "edit", "failed-command"], ({ head }, what) => HOLDINGS[what](head)),
    within: oneOf(["subagent", "copy"], ({ head, session }, what) =>
      what === "copy" ? head.isCopy : !!session.parentId,
    ),
    tool: containing("a tool's name, such as bash", ({ head }) => head.tools),
    failedtool: {
      takes: "the whole name of a tool whose call failed",
      test:
        (value) =>
        ({ head }) =>
          head.failedTools.some((name) => spellable(name) === value),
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

/** Code is full of colons, so what is not a key is text. */
export function parseSearch(text: string, now: number): Search {
  const keys = keysFor(now);
  const query = parseQuery(text, keys, true);
  const tokens = tokensIn(text);
  const typed = tokens
    .filter(({ key = "" }) => Object.hasOwn(keys, key.toLowerCase()))
    .reduceRight((rest, { from, to }) => rest.slice(0, from) + rest.slice(to), text.slice(0, tokens.at(-1)?.to));
  const valuesOf = (name: string, negatedToo: boolean): string[] =>
    tokens
      .filter(({ key, negated }) => key?.toLowerCase() === name && (negatedToo || !negated))
      .flatMap(({ items }) => items.map((item) => toComparable(item.text)));
  const paths = valuesOf("file", false).filter(Boolean);
  const isAboutEdits = valuesOf("has", false).some((value) => value.startsWith("e"));
  return {
    ...query,
    words: wordsOf(typed, query.terms),
    needsRows: valuesOf("is", true).some((value) => !value.startsWith("e")),
    filesOf(head) {
      const files = isAboutEdits ? head.changed : head.files;
      if (paths.length === 0) return isAboutEdits ? files : [];
      return files.filter((file) => paths.some((path) => isNamedBy(path, file)));
    },
  };
}
