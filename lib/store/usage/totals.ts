// Reads the usage totals, which sum all ledgers. Only the indexer writes them.

import type { DayRange } from "../../usage/days";
import type { Topic, Total } from "../../usage/ledger";
import type { Database } from "../core/database";

export const totalsIn = (db: Database, topic: Topic, { first, last }: DayRange): Promise<Total[]> =>
  db.totals
    .where(":id")
    .between([topic, first], [topic, last, [[]]])
    .toArray();

/** The nearest day before or after `day` on which a session was active. */
export async function activeDayBeside(
  db: Database,
  day: string,
  side: "before" | "after",
): Promise<string | undefined> {
  const keys = db.totals.where(":id");
  const found = await (side === "before"
    ? keys.between(["active"], ["active", day]).last()
    : keys.between(["active", day, [[]]], ["active", []]).first());
  return found?.day;
}
