import { failuresIn } from "../format/failures";
import type { Masker } from "../privacy/mask";
import { exportMasker } from "../privacy/mask-export";
import { inBatches } from "../store/core/batches";
import type { Database } from "../store/core/database";
import { messagesOf } from "../store/core/message-ranges";
import { fullMessages } from "../store/core/messages";
import { type DayRange, dayOf } from "../usage/days";
import { describePeriod, type Period } from "./model/periods";
import type { RecurringFailure } from "./model/recurring-failures";
import { failuresToReport, writeReport } from "./model/report";
import { type Limits, readPeriodRecords } from "./read-period";

const IN_A_REPORT: Limits = { sessionsPerProject: 100, failures: 100, sessionsPerFailure: Number.POSITIVE_INFINITY };
const MESSAGES_PER_READ = 200;

/**
 * A failure's line, taken again from its masked output. The stored line is not enough, because some secrets are
 * recognised only by the lines around them. Undefined if the output is no longer there.
 */
async function readMaskedLine(
  db: Database,
  { sessions: [latest] }: RecurringFailure,
  range: DayRange,
  masker: Masker,
): Promise<string | undefined> {
  if (!latest) return undefined;
  const ids = (await messagesOf(db, latest.id))
    .filter(({ created }) => dayOf(created) >= range.first)
    .map(({ id }) => id);
  for (const batch of inBatches(ids, MESSAGES_PER_READ))
    for (const full of await fullMessages(db, latest.id, batch)) {
      const index = failuresIn(full).findIndex(({ line }) => line === latest.line);
      if (index >= 0) return failuresIn(full, masker.text)[index]?.line;
    }
  return undefined;
}

/** `secrets` are masked in addition to those that the rules find. */
export async function readReport(db: Database, range: DayRange, period: Period, secrets: string[]): Promise<string> {
  const { records, config } = await readPeriodRecords(db, range, IN_A_REPORT);
  const masker = exportMasker(config.settings.maskPatterns, secrets);
  const failures: RecurringFailure[] = [];
  for (const failure of failuresToReport(records, config)) {
    const line = await readMaskedLine(db, failure, range, masker);
    if (line) failures.push({ ...failure, line });
  }
  return writeReport({ heading: describePeriod(range, period), records, failures }, config, masker);
}
