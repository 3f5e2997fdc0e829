import { isForkCopy, type Message, type Session } from "./records";

export interface Usage {
  answers: number;
  /** Answers whose engine did not say what they used. */
  unknown: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost: number;
}

export const DIMENSIONS = ["day", "project", "model"] as const;
export type Dimension = (typeof DIMENSIONS)[number];
export type UsageRow = Usage & Record<Dimension, string>;

export const noUsage = (): Usage => ({
  answers: 0,
  unknown: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  cost: 0,
});

export function addUsage(to: Usage, usage: Usage): Usage {
  for (const key of ["answers", "unknown", "input", "output", "cacheRead", "cacheWrite", "cost"] as const)
    to[key] += usage[key];
  return to;
}

function localDay(time: number): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((n) => String(n).padStart(2, "0")).join("-");
}

/** Sums answers by day, project and model. A fork's copy counts only if its original is not recorded, and then once. */
export function createUsageCounter(): { add(message: Message, session: Session): void; rows(): UsageRow[] } {
  const rows = new Map<string, UsageRow>();
  const originals = new Set<string>();
  const copies = new Map<string, UsageRow>();
  function count(row: UsageRow): void {
    const key = `${row.day}\n${row.project}\n${row.model}`;
    const sum = rows.get(key);
    if (sum) addUsage(sum, row);
    else rows.set(key, row);
  }
  return {
    add(message, session) {
      if (message.about?.role !== "assistant") return;
      const { tokens, cost, model, created } = message.about;
      const row: UsageRow = {
        day: localDay(message.created),
        project: session.directory,
        model: model ?? "",
        answers: 1,
        unknown: tokens ? 0 : 1,
        input: tokens?.input ?? 0,
        output: (tokens?.output ?? 0) + (tokens?.reasoning ?? 0),
        cacheRead: tokens?.cacheRead ?? 0,
        cacheWrite: tokens?.cacheWrite ?? 0,
        cost: cost ?? 0,
      };
      // Not its time of completion, which an upgrade of the agent can change.
      const identity = `${created} ${model} ${row.input} ${row.output}`;
      if (isForkCopy(message, session)) copies.set(identity, row);
      else {
        originals.add(identity);
        count(row);
      }
    },
    rows() {
      for (const [identity, row] of copies) if (!originals.has(identity)) count(row);
      copies.clear();
      return [...rows.values()].sort(
        (a, b) => a.day.localeCompare(b.day) || a.project.localeCompare(b.project) || a.model.localeCompare(b.model),
      );
    },
  };
}

export function usageBy(rows: readonly UsageRow[], dimension: Dimension): [string, Usage][] {
  const sums = new Map<string, Usage>();
  for (const row of rows) sums.set(row[dimension], addUsage(sums.get(row[dimension]) ?? noUsage(), row));
  return [...sums].sort(([a, x], [b, y]) =>
    dimension === "day" ? b.localeCompare(a) : y.cost - x.cost || y.input - x.input,
  );
}
