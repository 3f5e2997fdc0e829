import { lastConnection } from "../../lib/settings/settings";
import type { Database } from "../../lib/store/core/database";
import { readConfig } from "../../lib/store/core/meta";
import { getSessions } from "../../lib/store/core/sessions";
import { changesBetween } from "../../lib/store/memories/memories";
import { recallsBetween } from "../../lib/store/memories/recalls";
import { isCatchingUp, ledgersOn } from "../../lib/store/usage/ledgers";
import { activeDayBeside, totalsIn } from "../../lib/store/usage/totals";
import { type ProjectDay, summariseDay } from "../../lib/usage/day-summary";
import { addDays, startOf } from "../../lib/usage/days";
import { createProjectFolderLookup } from "../../lib/usage/places";
import { useLive } from "../../lib/view/live";

const MAX_SESSIONS = 30;
const TOPICS = ["active", "work", "files", "answers"] as const;

export interface DaySummary {
  day: string;
  projects: ProjectDay[];
  /** The nearest earlier day with a session. `after` is the nearest later one. */
  before: string | undefined;
  after: string | undefined;
  isCatchingUp: boolean;
}

export async function readDaySummary(db: Database, day: string): Promise<DaySummary> {
  const [from, to] = [startOf(day), startOf(addDays(day, 1))];
  const [config, catchingUp, before, after, ledgers, allChanges, recalls, ...totals] = await Promise.all([
    readConfig(db),
    isCatchingUp(db),
    activeDayBeside(db, day, "before"),
    activeDayBeside(db, day, "after"),
    ledgersOn(db, day, MAX_SESSIONS),
    changesBetween(db, from, to),
    recallsBetween(db, from, to),
    ...TOPICS.map((topic) => totalsIn(db, topic, { first: day, last: day })),
  ]);
  const changes = allChanges.filter(({ destination }) => destination === lastConnection(config)?.destination);
  const named = [
    ...ledgers.map(({ id }) => id),
    ...changes.flatMap(({ origin }) => origin?.sessionId ?? []),
    ...recalls.map(({ sessionId }) => sessionId),
  ];
  const sessions = new Map((await getSessions(db, [...new Set(named)])).map((session) => [session.id, session]));
  const projects = summariseDay(
    { day, totals: totals.flat(), ledgers, changes, recalls, sessions },
    createProjectFolderLookup(config),
  );
  return { day, projects, before, after, isCatchingUp: catchingUp };
}

/** If no day is chosen, shows today, or the last active day if nothing has happened today. */
export const useDaySummary = (chosen: string | undefined, today: string): DaySummary | undefined =>
  useLive(
    async (db) => {
      const summary = await readDaySummary(db, chosen ?? today);
      return !chosen && summary.projects.length === 0 && summary.before ? readDaySummary(db, summary.before) : summary;
    },
    [chosen, today],
  );
