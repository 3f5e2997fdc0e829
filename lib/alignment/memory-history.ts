// From what a memory was seen to say, and from what each extraction reports, to one history.

import type { MemoryBody } from "../destinations/memories";
import { digest } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import { type Change, isByUser, isHeld, isRemoval, type Memory, type Origin } from "./memory";

/** One memory as the server gave it just now. */
export interface Sighting {
  destination: string;
  uri: string;
  /** Undefined if the server does not have it. */
  body: MemoryBody | undefined;
  changedAt: number;
  stamp?: string;
  /** The user has just made it so. */
  by?: "corrected" | "put back";
}

const plain = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()} `;

/** Extraction chooses a memory's address anew, so one that comes back is also known by its words. */
function findReturn(stored: Memory | undefined, text: string, forgotten: readonly Memory[]): string | undefined {
  if (stored?.forgottenAt) return stored.uri;
  if (forgotten.length === 0) return undefined;
  const [before, after] = [plain(stored && isHeld(stored) ? stored.text : ""), plain(text)];
  return forgotten.find((other) => {
    const words = plain(other.text);
    return words.trim() !== "" && after.includes(words) && !before.includes(words);
  })?.uri;
}

/** Our copy after a sighting, and the change that it shows. The first sight of a memory is no change. */
export function afterSighting(
  stored: Memory | undefined,
  { destination, uri, body, changedAt, stamp, by }: Sighting,
  forgotten: readonly Memory[],
  now: number,
): { memory?: Memory; change?: Change } {
  const held = stored && isHeld(stored) ? stored : undefined;
  const changeOf = (change: Change["change"], at: number, text: string, before?: string): Change => ({
    destination,
    uri,
    id: `${change} ${at} ${digest(text)}`,
    at,
    change,
    text,
    before,
  });
  if (!body) {
    if (!held) return {};
    const { text, trailer, forgetting } = held;
    return {
      memory: { destination, uri, text, trailer, changedAt: now, forgottenAt: forgetting ? now : undefined },
      change: changeOf(forgetting ? "forgotten" : "deleted", now, text),
    };
  }
  const seen = { destination, uri, ...body, changedAt, stamp, listedAt: changedAt };
  if (held?.text === body.text) return { memory: { ...held, ...seen } };
  const of = by ? undefined : findReturn(stored, body.text, forgotten);
  const returned = of ? { at: now, of } : held?.returned;
  return {
    memory: { ...seen, returned: by ? undefined : returned },
    change: stored && changeOf(by ?? (held ? "updated" : "added"), changedAt, body.text, held?.text),
  };
}

const isOnlyNoticed = (change: Change): boolean => !change.origin && !isByUser(change);

/** One change in a memory's history. It has several origins if the server merged the extractions of several commits. */
export type Step = Omit<Change, "origin"> & { origins: Origin[] };

/** The server reports a merged change to each of its commits, all within this time. */
const MERGED_WITHIN_MS = 60_000;

const isSameStep = (step: Step, { origin, change, text, at }: Change): boolean =>
  !!origin &&
  step.origins.length > 0 &&
  step.change === change &&
  step.text === text &&
  at - step.at < MERGED_WITHIN_MS;

/** Oldest first, with `before` filled in where it is known. A change that was noticed and also reported stands once. */
export function historyOf(changes: readonly Change[]): Step[] {
  const sorted = changes.toSorted((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
  const isTwin = (noticed: Change, other: Change | undefined): boolean =>
    !!other?.origin &&
    isRemoval(other) === isRemoval(noticed) &&
    (isRemoval(other) || other.text.trim() === noticed.text.trim());
  const steps: Step[] = [];
  for (const [i, change] of sorted.entries()) {
    if (isOnlyNoticed(change) && (isTwin(change, sorted[i - 1]) || isTwin(change, sorted[i + 1]))) continue;
    const [last, { origin, ...what }] = [steps.at(-1), change];
    const replaced = what.change === "updated" && last && !isRemoval(last) ? last.text : undefined;
    if (last && origin && isSameStep(last, change)) last.origins.push(origin);
    else steps.push({ ...what, before: what.before ?? replaced, origins: origin ? [origin] : [] });
  }
  return steps;
}

/** Whether these sessions made a memory, and nothing but they and the user has changed it since. */
export function cameOnlyFrom(memory: Memory, history: readonly Step[], ids: ReadonlySet<SessionId>): boolean {
  const life = history.slice(
    Math.max(
      0,
      history.findLastIndex(({ change }) => change === "added"),
    ),
  );
  const isTheirs = (step: Step): boolean =>
    step.origins.length > 0 ? step.origins.every(({ sessionId }) => ids.has(sessionId)) : isByUser(step);
  // A change that we never learnt of shows as a step which does not start where the last one ended.
  const follows = ({ before }: Step, i: number): boolean =>
    before === undefined || before.trim() === life[i - 1]?.text.trim();
  const endsHere = life.at(-1)?.text.trim() === memory.text.trim();
  return life[0]?.change === "added" && life.every(isTheirs) && life.every(follows) && endsHere;
}
