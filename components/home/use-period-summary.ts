import type { Period } from "../../lib/activity/model/periods";
import { type PeriodSummary, readPeriodSummary } from "../../lib/activity/read-period";
import { useLive } from "../../lib/view/live";

/** If no day is chosen, gives the present period, or the last active one if nothing has happened in it. */
export const usePeriodSummary = (
  chosen: string | undefined,
  today: string,
  period: Period,
): PeriodSummary | undefined =>
  useLive(
    async (db) => {
      const summary = await readPeriodSummary(db, chosen ?? today, period);
      return !chosen && summary.projects.length === 0 && summary.before
        ? readPeriodSummary(db, summary.before, period)
        : summary;
    },
    [chosen, today, period],
  );
