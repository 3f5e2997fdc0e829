// Reads a period's activity from the usage totals, and from the ledgers of the few sessions that are listed.

import { type Config, lastConnection } from "../settings/settings";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { getSessions, sessionWithSubagents } from "../store/core/sessions";
import { changesBetween } from "../store/memories/memories";
import { recallsBetween } from "../store/memories/recalls";
import { isCatchingUp, ledgersOf } from "../store/usage/ledgers";
import { activeDayBeside, totalsIn } from "../store/usage/totals";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import { addDays, type DayRange, startOf } from "../usage/days";
import type { Ledger } from "../usage/ledger";
import { createProjectFolderLookup } from "../usage/places";
import { type Period, periodAround } from "./model/periods";
import { type RecurringFailure, recurringFailures } from "./model/recurring-failures";
import { activeSessions, type PeriodRecords, type ProjectActivity, summariseProjects, turnsBy } from "./model/summary";

const TOPICS = ["active", "work", "files", "answers", "failures"] as const;

export interface Limits {
  sessionsPerProject: number;
  failures: number;
  sessionsPerFailure: number;
}

const ON_THE_PAGE: Limits = { sessionsPerProject: 6, failures: 8, sessionsPerFailure: 20 };

async function familyLedgers(db: Database, id: SessionId): Promise<[SessionId, Ledger[]]> {
  return [id, (await ledgersOf(db, await sessionWithSubagents(db, id))).filter((ledger) => ledger !== undefined)];
}

export async function readPeriodRecords(
  db: Database,
  range: DayRange,
  limits: Limits,
): Promise<{ records: PeriodRecords; failures: RecurringFailure[]; config: Config }> {
  const [from, to] = [startOf(range.first), startOf(addDays(range.last, 1))];
  const [config, allChanges, recalls, ...byTopic] = await Promise.all([
    readConfig(db),
    changesBetween(db, from, to),
    recallsBetween(db, from, to),
    ...TOPICS.map((topic) => totalsIn(db, topic, range)),
  ]);
  const totals = byTopic.flat();
  const changes = allChanges.filter(({ destination }) => destination === lastConnection(config)?.destination);
  const listed = [...activeSessions(totals, createProjectFolderLookup(config)).values()].flatMap((ids) =>
    ids.slice(0, limits.sessionsPerProject),
  );
  const failures = recurringFailures(totals).slice(0, limits.failures);
  const named = [
    ...listed,
    ...failures.flatMap(({ sessions }) => sessions.slice(0, limits.sessionsPerFailure).map(({ id }) => id)),
    ...changes.flatMap(({ origin }) => origin?.sessionId ?? []),
    ...recalls.map(({ sessionId }) => sessionId),
  ];
  const [found, ledgers] = await Promise.all([
    getSessions(db, [...new Set(named)]),
    Promise.all(listed.map((id) => familyLedgers(db, id))),
  ]);
  const sessions = new Map(found.map((session) => [session.id, session]));
  return { records: { range, totals, ledgers: new Map(ledgers), changes, recalls, sessions }, failures, config };
}

export interface PeriodSummary {
  /** The day that the period was chosen by. */
  day: string;
  period: Period;
  range: DayRange;
  projects: ProjectActivity[];
  /** By hour for a day, and otherwise by day. */
  turns: Map<string, number>;
  failures: RecurringFailure[];
  /** Includes the first sessions of each failure. */
  sessions: ReadonlyMap<SessionId, Session>;
  /** The nearest day before the period with a session. `after` is the nearest later one. */
  before: string | undefined;
  after: string | undefined;
  isCatchingUp: boolean;
}

export async function readPeriodSummary(db: Database, day: string, period: Period): Promise<PeriodSummary> {
  const range = periodAround(day, period);
  const [{ records, failures, config }, catchingUp, before, after] = await Promise.all([
    readPeriodRecords(db, range, ON_THE_PAGE),
    isCatchingUp(db),
    activeDayBeside(db, range.first, "before"),
    activeDayBeside(db, range.last, "after"),
  ]);
  const projects = summariseProjects(records, createProjectFolderLookup(config));
  const turns = turnsBy(period === "day" ? "hour" : "day", records.totals);
  return {
    day,
    period,
    range,
    projects,
    turns,
    failures,
    sessions: records.sessions,
    before,
    after,
    isCatchingUp: catchingUp,
  };
}
