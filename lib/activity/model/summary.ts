// Home's summary of a period: its activity over time, and each project's work.

import type { MemoryChangeRow } from "../../memories/model/memory";
import type { Recall } from "../../memories/model/recall";
import { type SessionId, toSessionId } from "../../transcript/ids";
import type { Session } from "../../transcript/session";
import type { DayRange } from "../../usage/days";
import { type Ledger, spentOf, sumUsage, type Total, toUsage, type Usage } from "../../usage/ledger";
import { placeOf } from "../../usage/places";
import { parseSumKey } from "../../usage/sums";

export type ProjectFolderOf = (located: Pick<Total, "place">) => string;

export interface Activity {
  turns: number;
  failedCommands: number;
  files: Set<string>;
  usage: Usage;
}

export interface ProjectActivity extends Activity {
  home: string;
  /** Subagents, and sessions that programs started, are not counted. */
  sessionCount: number;
  /** Those with the most messages in the period, most recent first. */
  sessions: (Activity & { session: Session })[];
  /** The last change to each memory. */
  learned: Map<string, MemoryChangeRow>;
  /** The titles of the recalled memories, by URI. */
  recalled: Map<string, string>;
}

export interface PeriodRecords {
  range: DayRange;
  totals: Total[];
  /** The sessions to list, each with its own ledger and those of its subagents. */
  ledgers: Map<SessionId, Ledger[]>;
  changes: MemoryChangeRow[];
  recalls: Recall[];
  /** Every session that the three fields above refer to. */
  sessions: ReadonlyMap<SessionId, Session>;
}

const noActivity = (): Activity => ({ turns: 0, failedCommands: 0, files: new Set(), usage: toUsage() });

function addActivity(to: Activity, topic: string, [path = ""]: string[], figures: number[]): void {
  if (topic === "answers") to.usage = sumUsage([to.usage, toUsage(figures)]);
  if (topic === "files") to.files.add(path);
  if (topic !== "work") return;
  to.turns += figures[0] ?? 0;
  to.failedCommands += figures[1] ?? 0;
}

function activityIn({ first, last }: DayRange, ledgers: Ledger[]): Activity {
  const activity = noActivity();
  for (const [name, figures] of ledgers.flatMap(({ sums }) => [...sums])) {
    const [topic = "", day = "", ...keyParts] = parseSumKey(name);
    if (day >= first && day <= last) addActivity(activity, topic, keyParts, figures);
  }
  return activity;
}

/** For each project's folder, the ids of its active sessions. Those with the most messages come first. */
export function activeSessions(totals: Total[], projectFolderOf: ProjectFolderOf): Map<string, SessionId[]> {
  const projects = new Map<string, Map<SessionId, number>>();
  for (const total of totals.filter(({ topic }) => topic === "active")) {
    const messages = projects.get(projectFolderOf(total)) ?? new Map<SessionId, number>();
    projects.set(projectFolderOf(total), messages);
    for (const [name, [count = 0]] of total.sums) {
      const id = toSessionId(parseSumKey(name)[0]);
      if (id) messages.set(id, (messages.get(id) ?? 0) + count);
    }
  }
  return new Map(
    Array.from(projects, ([home, messages]) => [home, [...messages].sort((a, b) => b[1] - a[1]).map(([id]) => id)]),
  );
}

/** The number of turns on each day, or in each hour of the day. */
export function turnsBy(unit: "day" | "hour", totals: Total[]): Map<string, number> {
  const turns = new Map<string, number>();
  for (const { day, sums } of totals.filter(({ topic }) => topic === "work"))
    for (const [name, [count = 0]] of sums) {
      const key = unit === "day" ? day : (parseSumKey(name)[0] ?? "");
      turns.set(key, (turns.get(key) ?? 0) + count);
    }
  return turns;
}

/** The most expensive project first. */
export function summariseProjects(records: PeriodRecords, projectFolderOf: ProjectFolderOf): ProjectActivity[] {
  const active = activeSessions(records.totals, projectFolderOf);
  const projects = new Map<string, ProjectActivity>();
  function projectAt(located: Pick<Total, "place">): ProjectActivity {
    const home = projectFolderOf(located);
    const project = projects.get(home) ?? {
      ...noActivity(),
      home,
      sessionCount: active.get(home)?.length ?? 0,
      sessions: [],
      learned: new Map(),
      recalled: new Map(),
    };
    projects.set(home, project);
    return project;
  }
  function projectOf(id: SessionId | undefined): ProjectActivity | undefined {
    const session = id && records.sessions.get(id);
    return session ? projectAt({ place: placeOf(session) }) : undefined;
  }

  for (const total of records.totals)
    for (const [name, figures] of total.sums) addActivity(projectAt(total), total.topic, parseSumKey(name), figures);
  for (const [id, ledgers] of records.ledgers) {
    const session = records.sessions.get(id);
    const own = activityIn(
      records.range,
      ledgers.filter((ledger) => ledger.id === id),
    );
    // Only the cost includes subagents, because the other figures link to the session's own messages.
    if (session) projectOf(id)?.sessions.push({ session, ...own, usage: activityIn(records.range, ledgers).usage });
  }
  for (const change of records.changes) projectOf(change.origin?.sessionId)?.learned.set(change.uri, change);
  for (const { sessionId, given, counted } of records.recalls)
    for (const { uri, title } of given) if (counted.includes(uri)) projectOf(sessionId)?.recalled.set(uri, title);
  for (const { sessions } of projects.values()) sessions.sort((a, b) => b.session.activeAt - a.session.activeAt);
  return [...projects.values()].sort((a, b) => spentOf(b.usage) - spentOf(a.usage) || b.turns - a.turns);
}

export interface OverallActivity {
  sessions: number;
  turns: number;
  files: number;
  memories: number;
  usage: Usage;
}

export function overallActivity(projects: ProjectActivity[]): OverallActivity {
  const sum = (of: (project: ProjectActivity) => number): number => projects.reduce((total, one) => total + of(one), 0);
  return {
    sessions: sum(({ sessionCount }) => sessionCount),
    turns: sum(({ turns }) => turns),
    files: sum(({ files }) => files.size),
    memories: new Set(projects.flatMap(({ learned }) => [...learned.keys()])).size,
    usage: sumUsage(projects.map(({ usage }) => usage)),
  };
}
