import { describePeriod, type Period } from "../../lib/activity/model/periods";
import { writeReport } from "../../lib/activity/model/report";
import { exportMasker } from "../../lib/privacy/mask-export";
import type { Database } from "../../lib/store/core/database";
import type { DayRange } from "../../lib/usage/days";
import { type Limits, readPeriodRecords } from "./use-period-summary";

const IN_A_REPORT: Limits = { sessionsPerProject: 100, failures: 100, sessionsPerFailure: Number.POSITIVE_INFINITY };

/** `secrets` are masked in addition to those that the rules find. */
export async function readReport(db: Database, range: DayRange, period: Period, secrets: string[]): Promise<string> {
  const { records, config } = await readPeriodRecords(db, range, IN_A_REPORT);
  return writeReport(
    describePeriod(range, period),
    records,
    config,
    exportMasker(config.settings.maskPatterns, secrets),
  );
}
