// Builds a memory's history from the versions that we fetched and the changes that each extraction reported.

import type { MemoryBody } from "../../destinations/memories";
import { hash64 } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import { isByUser, isOnServer, isRemoval, type Memory, type MemoryChangeRow, type MemoryOrigin } from "./memory";

/** One memory as the server just returned it. */
export interface FetchedMemory {
  destination: string;
  uri: string;
  /** Undefined if the server does not have it. */
  body: MemoryBody | undefined;
  changedAt: number;
  stamp?: string;
  /** Set if the user has just made this change. */
  by?: "corrected" | "put back";
}

const plain = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()} `;

/**
 * The URI of the forgotten memory that this text brings back. Extraction may choose a new URI, so the text is compared
 * too.
 */
function findForgottenOriginal(
  stored: Memory | undefined,
  text: string,
  forgotten: readonly Memory[],
): string | undefined {
  if (stored?.forgottenAt) return stored.uri;
  if (forgotten.length === 0) return undefined;
  const [before, after] = [plain(stored && isOnServer(stored) ? stored.text : ""), plain(text)];
  return forgotten.find((other) => {
    const words = plain(other.text);
    return words.trim() !== "" && after.includes(words) && !before.includes(words);
  })?.uri;
}

/**
 * Returns the row to store for a fetched memory, and the change that it shows. The first fetch of a memory is not a
 * change.
 */
export function applyFetchedMemory(
  stored: Memory | undefined,
  { destination, uri, body, changedAt, stamp, by }: FetchedMemory,
  forgotten: readonly Memory[],
  now: number,
): { memory?: Memory; change?: MemoryChangeRow } {
  const onServer = stored && isOnServer(stored) ? stored : undefined;
  const changeOf = (change: MemoryChangeRow["change"], at: number, text: string, before?: string): MemoryChangeRow => ({
    destination,
    uri,
    id: `${change} ${at} ${hash64(text)}`,
    at,
    change,
    text,
    before,
  });
  if (!body) {
    if (!onServer) return {};
    const { text, trailer, forgetting } = onServer;
    return {
      memory: { destination, uri, text, trailer, changedAt: now, forgottenAt: forgetting ? now : undefined },
      change: changeOf(forgetting ? "forgotten" : "deleted", now, text),
    };
  }
  const seen = { destination, uri, ...body, changedAt, stamp, listedAt: changedAt };
  if (onServer?.text === body.text) return { memory: { ...onServer, ...seen } };
  const of = by ? undefined : findForgottenOriginal(stored, body.text, forgotten);
  const returned = of ? { at: now, of } : onServer?.returned;
  return {
    memory: { ...seen, returned: by ? undefined : returned },
    change: stored && changeOf(by ?? (onServer ? "updated" : "added"), changedAt, body.text, onServer?.text),
  };
}

const hasUnknownCause = (change: MemoryChangeRow): boolean => !change.origin && !isByUser(change);

/** One change in a memory's history. It has several origins if the server merged the extractions of several commits. */
export type HistoryStep = Omit<MemoryChangeRow, "origin"> & { origins: MemoryOrigin[] };

/** The server reports a merged change once for each of its commits, all within this time. */
const MERGED_WITHIN_MS = 60_000;

const isSameStep = (step: HistoryStep, { origin, change, text, at }: MemoryChangeRow): boolean =>
  !!origin &&
  step.origins.length > 0 &&
  step.change === change &&
  step.text === text &&
  at - step.at < MERGED_WITHIN_MS;

/**
 * Oldest first, with `before` filled in where it is known. A change that was both fetched and reported appears once.
 */
export function historyOf(changes: readonly MemoryChangeRow[]): HistoryStep[] {
  const sorted = changes.toSorted((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
  const isReportOfSameChange = (noticed: MemoryChangeRow, other: MemoryChangeRow | undefined): boolean =>
    !!other?.origin &&
    isRemoval(other) === isRemoval(noticed) &&
    (isRemoval(other) || other.text.trim() === noticed.text.trim());
  const steps: HistoryStep[] = [];
  for (const [i, change] of sorted.entries()) {
    if (
      hasUnknownCause(change) &&
      (isReportOfSameChange(change, sorted[i - 1]) || isReportOfSameChange(change, sorted[i + 1]))
    )
      continue;
    const [last, { origin, ...what }] = [steps.at(-1), change];
    const replaced = what.change === "updated" && last && !isRemoval(last) ? last.text : undefined;
    if (last && origin && isSameStep(last, change)) last.origins.push(origin);
    else steps.push({ ...what, before: what.before ?? replaced, origins: origin ? [origin] : [] });
  }
  return steps;
}

/** A memory that was deleted and added again has nothing of its earlier steps. */
export function stepsSinceAdded(history: readonly HistoryStep[]): HistoryStep[] {
  const added = history.findLastIndex(({ change }) => change === "added");
  return history.slice(Math.max(0, added));
}

/** Whether these sessions created a memory, and only they and the user have changed it since. */
export function cameOnlyFrom(memory: Memory, history: readonly HistoryStep[], ids: ReadonlySet<SessionId>): boolean {
  const sinceAdded = stepsSinceAdded(history);
  const isTheirs = (step: HistoryStep): boolean =>
    step.origins.length > 0 ? step.origins.every(({ sessionId }) => ids.has(sessionId)) : isByUser(step);
  // A change that we missed shows up as a step whose `before` differs from the previous step's text.
  const follows = ({ before }: HistoryStep, i: number): boolean =>
    before === undefined || before.trim() === sinceAdded[i - 1]?.text.trim();
  const endsHere = sinceAdded.at(-1)?.text.trim() === memory.text.trim();
  return sinceAdded[0]?.change === "added" && sinceAdded.every(isTheirs) && sinceAdded.every(follows) && endsHere;
}
