// What a session did on each day, and the totals of all sessions. `figures.ts` says what is counted.

import type { SessionId } from "../transcript/ids";
import type { Place } from "./places";
import { addTo, nameOf, type Sums, wordsOf } from "./sums";

/**
 * | Topic | Further words of a name | Figures |
 * | --- | --- | --- |
 * | answers | format, agent, provider, model | `USAGE_FIELDS` |
 * | tools | tool | calls, failed calls |
 * | work | none | turns, failed commands |
 * | files | path | edits |
 * | active | none | sessions with a message that day, less subagents |
 * | sessions | none, and its day is empty | sessions |
 */
export type Topic = "answers" | "tools" | "work" | "files" | "active" | "sessions";

/** Money is in billionths of a dollar. `unknown` answers have no figures, and `unpriced` ones no cost and no estimate. */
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

export function toUsage(figures: readonly number[] = []): Usage {
  const [answers = 0, unknown = 0, unpriced = 0, input = 0, output = 0, ...more] = figures;
  const [cacheRead = 0, cacheWrite = 0, cost = 0, estimate = 0] = more;
  return { answers, unknown, unpriced, input, output, cacheRead, cacheWrite, cost, estimate };
}

export const sumUsage = (all: readonly Usage[]): Usage =>
  toUsage(USAGE_FIELDS.map((key) => all.reduce((sum, usage) => sum + usage[key], 0)));

export const spentOf = ({ cost, estimate }: Usage): number => cost + estimate;

/** The time of the session's last activity orders a day's sessions. A subagent's is 0, which puts it last. */
export type LedgerDay = [day: string, activeAt: number];

export interface Ledger {
  id: SessionId;
  place: Place;
  /** Named by topic, day and further words. */
  sums: Sums;
  /** Indexed. Those on which it did anything. */
  days: LedgerDay[];
  /** Indexed. Reported and estimated together. */
  spent: number;
}

/** The sums of all sessions in one place, on one topic and day. They are named by their further words alone. */
export interface Total {
  topic: Topic;
  day: string;
  place: Place;
  sums: Sums;
}

/** A ledger's usage on the days that pass. */
export function usageIn(sums: Sums, passes: (day: string) => boolean = () => true): Usage {
  const total: Sums = new Map();
  for (const [name, figures] of sums) {
    const [topic, day = ""] = wordsOf(name);
    if (topic === "answers" && passes(day)) addTo(total, "", figures);
  }
  return toUsage(total.get(""));
}

/** What one ledger adds to the totals, by `nameOf(topic, day, ...place)`. It adds 1 for itself, however much it did. */
export function addShares(to: Map<string, Sums>, { place, sums }: Ledger, sign: 1 | -1): void {
  const itself: [string, number[]] = [nameOf("sessions", ""), [1]];
  for (const [name, figures] of [itself, ...sums]) {
    const [topic = "", day = "", ...words] = wordsOf(name);
    const key = nameOf(topic, day, ...place);
    const share = to.get(key) ?? new Map();
    to.set(key, share);
    addTo(share, nameOf(...words), topic === "active" ? [1] : figures, sign);
  }
}
