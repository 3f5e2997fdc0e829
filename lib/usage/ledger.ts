// A ledger sums one session's usage and activity by day. Totals sum the ledgers of all sessions. `figures.ts` decides
// what is counted.

import type { SessionId } from "../transcript/ids";
import type { Place } from "./places";
import { addTo, parseSumKey, type Sums, sumKey } from "./sums";

/**
 * | Topic | Other parts of the key | Numbers |
 * | --- | --- | --- |
 * | answers | format, agent, provider, model | `USAGE_FIELDS` |
 * | tools | tool | calls, failed calls |
 * | work | hour of the day | turns, failed commands |
 * | files | path | edits |
 * | failures | session id, error message | times that it was met |
 * | active | session id | messages. Subagents, and sessions that programs started, have none |
 * | sessions | none, and its day is empty | sessions |
 */
export type Topic = "answers" | "tools" | "work" | "files" | "failures" | "active" | "sessions";

/**
 * The usage figures, in stored order. Money is in billionths of a dollar. `unknown` counts answers with no figures, and
 * `unpriced` requests with no cost and no estimate. After changing this list, update `toUsage`, and raise
 * `currentIndexVersion` in `lib/search/index/indexer.ts`.
 */
export const USAGE_FIELDS = [
  "answers",
  "unknown",
  "unpriced",
  "input",
  "output",
  "cacheRead",
  "cacheWrite",
  "cost",
  "estimate",
] as const;
export type Usage = Record<(typeof USAGE_FIELDS)[number], number>;

export const NANO = 1e9;

/** Reads the numbers in the order of `USAGE_FIELDS`. */
export function toUsage(figures: readonly number[] = []): Usage {
  const [answers = 0, unknown = 0, unpriced = 0, input = 0, output = 0, ...more] = figures;
  const [cacheRead = 0, cacheWrite = 0, cost = 0, estimate = 0] = more;
  return { answers, unknown, unpriced, input, output, cacheRead, cacheWrite, cost, estimate };
}

export const toFigures = (usage: Usage): number[] => USAGE_FIELDS.map((key) => Math.round(usage[key]));

export const sumUsage = (all: readonly Usage[]): Usage =>
  toUsage(USAGE_FIELDS.map((key) => all.reduce((sum, usage) => sum + usage[key], 0)));

export const spentOf = ({ cost, estimate }: Usage): number => cost + estimate;

/** False if all of the answers came without figures. */
export const hasFigures = ({ unknown, answers }: Usage): boolean => unknown === 0 || unknown < answers;

export interface Ledger {
  id: SessionId;
  place: Place;
  /** Keyed by topic, day and the topic's other key parts. */
  sums: Sums;
  /** The part of `sums` that comes from no message. See `remainder.ts`. */
  remainder?: Sums;
  /** Indexed. The days on which the session was active. */
  days: string[];
  /** Indexed. The reported plus the estimated cost. */
  spent: number;
}

/** The sums of all sessions in one place, for one topic and day. They are keyed by the topic's other key parts only. */
export interface Total {
  topic: Topic;
  day: string;
  place: Place;
  sums: Sums;
}

/** A ledger's usage on the days that `passes` accepts. */
export function usageIn(sums: Sums, passes: (day: string) => boolean = () => true): Usage {
  const total: Sums = new Map();
  for (const [name, figures] of sums) {
    const [topic, day = ""] = parseSumKey(name);
    if (topic === "answers" && passes(day)) addTo(total, "", figures);
  }
  return toUsage(total.get(""));
}

/** Adds one ledger to a change of the totals, keyed by `sumKey(topic, day, ...place)`. */
export function addLedgerToTotals(to: Map<string, Sums>, { place, sums }: Ledger, sign: 1 | -1): void {
  const itself: [string, number[]] = [sumKey("sessions", ""), [1]];
  for (const [name, figures] of [itself, ...sums]) {
    const [topic = "", day = "", ...keyParts] = parseSumKey(name);
    const key = sumKey(topic, day, ...place);
    const share = to.get(key) ?? new Map();
    to.set(key, share);
    addTo(share, sumKey(...keyParts), figures, sign);
  }
}

export type TotalKey = [topic: string, day: string, place: string[]];
