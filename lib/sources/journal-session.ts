// A journal has no one record of a session, so ours is gathered from its lines, in whatever order its files are read.

import * as v from "valibot";
import type { SessionFacts } from "../transcript/facts";
import { SessionIdSchema, TimeSchema } from "../transcript/ids";
import type { MaskJson } from "../transcript/interpreter";
import { maskExcept } from "./mask-record";

const maybe = v.optional;
const Dated = v.object({ text: v.string(), at: v.number() });
type Dated = v.InferOutput<typeof Dated>;

export const JournalSessionSchema = v.object({
  id: SessionIdSchema,
  began: maybe(TimeSchema),
  updated: maybe(TimeSchema),
  /** The first is where it began. */
  folders: maybe(v.array(v.string())),
  /** The first time in its file, and whether it was sent to the background. */
  fileCreated: maybe(TimeSchema),
  inBackground: maybe(v.boolean()),
  /**
   * Its title is the user's name for it, or else the agent's suggestion, or else the start of its first prompt, which the
   * store fills in, or else the start of its first answer.
   */
  name: maybe(Dated),
  suggestion: maybe(Dated),
  firstPrompt: maybe(v.string()),
  opening: maybe(Dated),
  /** The agent marks that first prompt as typed. */
  isTyped: maybe(v.boolean()),
  /** Its start was deleted here. The agent's titles may quote that, so they are not kept. */
  startDeleted: maybe(v.boolean()),
  parentId: maybe(SessionIdSchema),
  forkOf: maybe(SessionIdSchema),
  /** The agent marks the messages from before this as copies of another session's. */
  forkedAt: maybe(TimeSchema),
  restamped: maybe(v.boolean()),
  rewinds: maybe(v.array(v.object({ from: v.number(), to: v.number(), fromOrdinal: maybe(v.number()) }))),
  /** What else the agent needs to take the session back. */
  header: maybe(v.looseObject({})),
});

export type JournalSession = v.InferOutput<typeof JournalSessionSchema>;

/** The one that `beats` the other, or the one that there is. */
const best = <T>(held: T | undefined, told: T | undefined, beats: (told: T, held: T) => boolean): T | undefined =>
  held === undefined || (told !== undefined && beats(told, held)) ? told : held;

const isLater = (told: Dated, held: Dated): boolean => told.at > held.at;

function union<T>(held: T[] | undefined, told: T[] | undefined, same: (a: T, b: T) => boolean): T[] | undefined {
  const added = told?.filter((item) => !held?.some((other) => same(item, other)));
  return added?.length ? [...(held ?? []), ...added] : held;
}

export const joinSessions = (held: JournalSession, told: JournalSession): JournalSession => ({
  id: held.id,
  began: best(held.began, told.began, (a, b) => a < b),
  updated: best(held.updated, told.updated, (a, b) => a > b),
  folders: union(held.folders, told.folders, Object.is),
  fileCreated: best(held.fileCreated, told.fileCreated, (a, b) => a < b),
  inBackground: held.inBackground ?? told.inBackground,
  firstPrompt: held.firstPrompt ?? told.firstPrompt,
  isTyped: held.isTyped ?? told.isTyped,
  startDeleted: held.startDeleted,
  ...(!held.startDeleted && {
    name: best(held.name, told.name, isLater),
    suggestion: best(held.suggestion, told.suggestion, isLater),
    opening: held.firstPrompt ? undefined : best(held.opening, told.opening, (a, b) => a.at < b.at),
  }),
  parentId: held.parentId ?? told.parentId,
  forkOf: told.forkOf ?? held.forkOf,
  forkedAt: best(held.forkedAt, told.forkedAt, (a, b) => a > b),
  restamped: held.restamped ?? told.restamped,
  rewinds: union(held.rewinds, told.rewinds, (a, b) => a.to === b.to),
  header: held.header ?? told.header,
});

const LONGEST_OPENING = 100;

/** It ends at a word's end, so that a secret is either left out or still whole enough to be masked. */
export function openingOf(prompt: string, at: number): Dated | undefined {
  const [line = ""] = prompt
    .trimStart()
    .slice(0, LONGEST_OPENING + 1)
    .split("\n");
  const words = line.length > LONGEST_OPENING ? `${line.replace(/[!-~]*.$/u, "").trimEnd()}…` : line.trimEnd();
  return words ? { text: words, at } : undefined;
}

export function journalSessionFacts(info: JournalSession): SessionFacts {
  const { began = 0, updated = began, forkedAt = 0, forkOf, restamped } = info;
  const [directory = "", ...otherFolders] = info.folders ?? [];
  const rewinds = info.rewinds?.filter(({ to }) => to > began);
  return {
    title: (info.name ?? info.suggestion)?.text ?? info.firstPrompt ?? info.opening?.text,
    directory,
    otherFolders: otherFolders.length > 0 ? otherFolders : undefined,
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

export const maskJournalSession = (info: JournalSession, hide: MaskJson): JournalSession =>
  v.parse(JournalSessionSchema, maskExcept(info, hide, ["id", "parentId", "forkOf"]));
