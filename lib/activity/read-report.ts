import { exportMasker } from "../privacy/mask-export";
import type { Database } from "../store/core/database";
import type { DayRange } from "../usage/days";
import { describePeriod, type Period } from "./model/periods";
import { writeReport } from "./model/report";
import { type Limits, readPeriodRecords } from "./read-period";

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
