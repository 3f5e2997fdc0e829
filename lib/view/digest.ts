import { lastConnection } from "../settings/settings";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { getSessions } from "../store/core/sessions";
import { changesBetween } from "../store/memories/memories";
import { recallsBetween } from "../store/memories/recalls";
import { isCatchingUp, ledgersOn } from "../store/usage/ledgers";
import { activeDayBeside, totalsIn } from "../store/usage/totals";
import { type ProjectDay, summariseDay } from "../usage/day-summary";
import { addDays, startOf } from "../usage/days";
import { createProjectFolderLookup } from "../usage/places";
import { useLive } from "./live";

const MOST_SESSIONS = 30;
const TOPICS = ["active", "work", "files", "answers"] as const;

export interface Digest {
  day: string;
  projects: ProjectDay[];
  /** The nearest other days with a session. */
  before: string | undefined;
  after: string | undefined;
  isCatchingUp: boolean;
}

export async function readDigest(db: Database, day: string): Promise<Digest> {
  const [from, to] = [startOf(day), startOf(addDays(day, 1))];
  const [config, catchingUp, before, after, ledgers, allChanges, recalls, ...totals] = await Promise.all([
    readConfig(db),
    isCatchingUp(db),
    activeDayBeside(db, day, "before"),
    activeDayBeside(db, day, "after"),
    ledgersOn(db, day, MOST_SESSIONS),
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

/** With no day chosen: today's, or if nothing has happened yet, that of the last day on which something did. */
export const useDigest = (chosen: string | undefined, today: string): Digest | undefined =>
  useLive(
    async (db) => {
      const digest = await readDigest(db, chosen ?? today);
      return !chosen && digest.projects.length === 0 && digest.before ? readDigest(db, digest.before) : digest;
    },
    [chosen, today],
  );
