// Groups a period's failures by their error message.

import { failureKeyOf } from "../../format/failures";
import { type SessionId, toSessionId } from "../../transcript/ids";
import type { Total } from "../../usage/ledger";
import { parseSumKey } from "../../usage/sums";

/** A failure in a single session counts as recurring from this many times on. */
const MIN_TIMES_IN_ONE_SESSION = 3;

export interface RecurringFailure {
  /** The message, as the latest session met it. */
  line: string;
  times: number;
  /** Latest first. Each has the message as it was met there. */
  sessions: { id: SessionId; line: string; times: number }[];
}

/** Those that the most sessions met come first. Only sessions that `isIncluded` accepts are counted. */
export function recurringFailures(totals: Total[], isIncluded = (_: SessionId) => true): RecurringFailure[] {
  const groups = new Map<string, Map<SessionId, RecurringFailure["sessions"][number]>>();
  const latestFirst = totals.filter(({ topic }) => topic === "failures").sort((a, b) => b.day.localeCompare(a.day));
  for (const [name, [times = 0]] of latestFirst.flatMap(({ sums }) => [...sums])) {
    const [given, line = ""] = parseSumKey(name);
    const [id, key] = [toSessionId(given), failureKeyOf(line)];
    if (!id || !isIncluded(id)) continue;
    const group = groups.get(key) ?? new Map();
    const met = group.get(id) ?? { id, line, times: 0 };
    groups.set(key, group.set(id, { ...met, times: met.times + times }));
  }
  return Array.from(groups.values(), (group) => {
    const sessions = [...group.values()];
    return { line: sessions[0]?.line ?? "", times: sessions.reduce((sum, { times }) => sum + times, 0), sessions };
  })
    .filter(({ sessions, times }) => sessions.length > 1 || times >= MIN_TIMES_IN_ONE_SESSION)
    .sort((a, b) => b.sessions.length - a.sessions.length || b.times - a.times || a.line.localeCompare(b.line));
}
