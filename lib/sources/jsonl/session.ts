// A transcript file has no single record of its session, so one is built up from its lines. The result is the same in
// whatever order the files are read.

import * as v from "valibot";
import type { SessionFacts } from "../../transcript/facts";
import { SessionIdSchema, TimeSchema } from "../../transcript/ids";
import type { MaskJson } from "../../transcript/interpreter";
import { maskExcept } from "../mask-record";

const maybe = v.optional;
const Dated = v.object({ text: v.string(), at: v.number() });
type Dated = v.InferOutput<typeof Dated>;

export const JsonlSessionSchema = v.object({
  id: SessionIdSchema,
  began: maybe(TimeSchema),
  updated: maybe(TimeSchema),
  /** The first is the folder in which the session began. */
  folders: maybe(v.array(v.string())),
  branch: maybe(Dated),
  /** The first timestamp in the session's file. `inBackground` is set if the session was sent to the background. */
  fileCreated: maybe(TimeSchema),
  inBackground: maybe(v.boolean()),
  /**
   * The title is the first that exists of: the user's `name`, the agent's `suggestion`, the `firstPrompt` (which the
   * store fills in), and the `opening` of the first answer.
   */
  name: maybe(Dated),
  suggestion: maybe(Dated),
  firstPrompt: maybe(v.string()),
  opening: maybe(Dated),
  /** The agent marks the first prompt as typed by a person. */
  isTyped: maybe(v.boolean()),
  /** The session's first messages were deleted in Keptlog. The agent's titles may quote them, so those are not kept. */
  startDeleted: maybe(v.boolean()),
  parentId: maybe(SessionIdSchema),
  forkOf: maybe(SessionIdSchema),
  /** The agent marks the messages before this time as copied from another session. */
  forkedAt: maybe(TimeSchema),
  restamped: maybe(v.boolean()),
  rewinds: maybe(v.array(v.object({ from: v.number(), to: v.number(), fromOrdinal: maybe(v.number()) }))),
  /**
   * The agent's latest running total of usage. It includes subagents, and a fork inherits it, so it is kept but not
   * added to any sum.
   */
  totals: maybe(v.looseObject({ at: v.number() })),
  /** Other header fields that the agent needs to resume an exported session. */
  header: maybe(v.looseObject({})),
});

export type JsonlSession = v.InferOutput<typeof JsonlSessionSchema>;

/** The incoming value if it `beats` the stored one, or if none is stored. */
const best = <T>(
  stored: T | undefined,
  incoming: T | undefined,
  isPreferred: (incoming: T, stored: T) => boolean,
): T | undefined =>
  stored === undefined || (incoming !== undefined && isPreferred(incoming, stored)) ? incoming : stored;

const isLater = (incoming: Dated, stored: Dated): boolean => incoming.at > stored.at;

function union<T>(stored: T[] | undefined, incoming: T[] | undefined, same: (a: T, b: T) => boolean): T[] | undefined {
  const added = incoming?.filter((item) => !stored?.some((other) => same(item, other)));
  return added?.length ? [...(stored ?? []), ...added] : stored;
}

export const joinSessions = (stored: JsonlSession, incoming: JsonlSession): JsonlSession => ({
  id: stored.id,
  began: best(stored.began, incoming.began, (a, b) => a < b),
  updated: best(stored.updated, incoming.updated, (a, b) => a > b),
  folders: union(stored.folders, incoming.folders, Object.is),
  branch: best(stored.branch, incoming.branch, (a, b) => (a.at === b.at ? a.text > b.text : isLater(a, b))),
  fileCreated: best(stored.fileCreated, incoming.fileCreated, (a, b) => a < b),
  inBackground: stored.inBackground ?? incoming.inBackground,
  firstPrompt: stored.firstPrompt ?? incoming.firstPrompt,
  isTyped: stored.isTyped ?? incoming.isTyped,
  startDeleted: stored.startDeleted,
  ...(!stored.startDeleted && {
    name: best(stored.name, incoming.name, isLater),
    suggestion: best(stored.suggestion, incoming.suggestion, isLater),
    opening: stored.firstPrompt ? undefined : best(stored.opening, incoming.opening, (a, b) => a.at < b.at),
  }),
  parentId: stored.parentId ?? incoming.parentId,
  forkOf: incoming.forkOf ?? stored.forkOf,
  forkedAt: best(stored.forkedAt, incoming.forkedAt, (a, b) => a > b),
  restamped: stored.restamped ?? incoming.restamped,
  rewinds: union(stored.rewinds, incoming.rewinds, (a, b) => a.to === b.to),
  totals: best(stored.totals, incoming.totals, (a, b) => a.at >= b.at),
  header: stored.header ?? incoming.header,
});

const MAX_TITLE_LENGTH = 100;

/** The title is cut at a word boundary, so that a secret is either dropped or still complete enough to be masked. */
export function titleFromText(prompt: string, at: number): Dated | undefined {
  const [line = ""] = prompt
    .trimStart()
    .slice(0, MAX_TITLE_LENGTH + 1)
    .split("\n");
  const words = line.length > MAX_TITLE_LENGTH ? `${line.replace(/[!-~]*.$/u, "").trimEnd()}…` : line.trimEnd();
  return words ? { text: words, at } : undefined;
}

export function jsonlSessionFacts(info: JsonlSession): SessionFacts {
  const { began = 0, updated = began, forkedAt = 0, forkOf, restamped } = info;
  const [directory = "", ...otherFolders] = info.folders ?? [];
  const rewinds = info.rewinds?.filter(({ to }) => to > began);
  return {
    title: (info.name ?? info.suggestion)?.text ?? info.firstPrompt ?? info.opening?.text,
    directory,
    otherFolders: otherFolders.length > 0 ? otherFolders : undefined,
    // Claude Code writes "HEAD" outside a repository, and when no branch is checked out.
    branch: info.branch?.text === "HEAD" ? undefined : info.branch?.text,
    parentId: info.parentId,
    fork: forkOf || restamped ? { ofId: forkOf, restamped, holdsCopy: restamped || forkedAt > 0 } : undefined,
    fileCreated: info.fileCreated,
    inBackground: info.inBackground,
    created: Math.max(began, forkedAt),
    updated,
    archived: false,
    rewinds: rewinds?.length ? rewinds : undefined,
  };
}

export const maskJsonlSession = (info: JsonlSession, hide: MaskJson): JsonlSession =>
  v.parse(JsonlSessionSchema, maskExcept(info, hide, ["id", "parentId", "forkOf"]));
