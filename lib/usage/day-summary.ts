// The home page's summary of one day, by project.

import type { MemoryChangeRow } from "../memories/model/memory";
import type { Recall } from "../memories/model/recall";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import { type Ledger, spentOf, sumUsage, type Total, toUsage, type Usage } from "./ledger";
import { placeOf } from "./places";
import { parseSumKey, type Sums } from "./sums";

export interface DayActivity {
  turns: number;
  failedCommands: number;
  files: Set<string>;
  usage: Usage;
}

export interface ProjectDay extends DayActivity {
  home: string;
  /** Subagents are not counted. */
  sessionCount: number;
  /** Most recent first. On a very busy day the list is truncated. */
  sessions: (DayActivity & { session: Session })[];
  /** The last change to each memory. */
  learned: Map<string, MemoryChangeRow>;
  /** The titles of the recalled memories, by URI. */
  recalled: Map<string, string>;
}

export interface DayRecords {
  day: string;
  totals: Total[];
  ledgers: Ledger[];
  changes: MemoryChangeRow[];
  recalls: Recall[];
  /** Every session that the three lists above refer to. */
  sessions: ReadonlyMap<SessionId, Session>;
}

const noActivity = (): DayActivity => ({ turns: 0, failedCommands: 0, files: new Set(), usage: toUsage() });

function addActivity(to: DayActivity, topic: string, [word = ""]: string[], figures: number[]): void {
  if (topic === "answers") to.usage = sumUsage([to.usage, toUsage(figures)]);
  if (topic === "files") to.files.add(word);
  if (topic !== "work") return;
  to.turns += figures[0] ?? 0;
  to.failedCommands += figures[1] ?? 0;
}

function activityOn(day: string, sums: Sums): DayActivity {
  const activity = noActivity();
  for (const [name, figures] of sums) {
    const [topic = "", on, ...words] = parseSumKey(name);
    if (on === day) addActivity(activity, topic, words, figures);
  }
  return activity;
}

/** The dearest project first. */
export function summariseDay(
  records: DayRecords,
  projectFolderOf: (located: Pick<Total, "place">) => string,
): ProjectDay[] {
  const projects = new Map<string, ProjectDay>();
  function projectAt(located: Pick<Total, "place">): ProjectDay {
    const home = projectFolderOf(located);
    const project = projects.get(home) ?? {
      ...noActivity(),
      home,
      sessionCount: 0,
      sessions: [],
      learned: new Map(),
      recalled: new Map(),
    };
    projects.set(home, project);
    return project;
  }
  function projectOf(id: SessionId | undefined): ProjectDay | undefined {
    const session = id && records.sessions.get(id);
    return session ? projectAt({ place: placeOf(session) }) : undefined;
  }

  for (const total of records.totals)
    for (const [name, figures] of total.sums) {
      if (total.topic === "active") projectAt(total).sessionCount += figures[0] ?? 0;
      else addActivity(projectAt(total), total.topic, parseSumKey(name), figures);
    }
  for (const { id, sums } of records.ledgers) {
    const session = records.sessions.get(id);
    if (session && !session.parentId) projectOf(id)?.sessions.push({ session, ...activityOn(records.day, sums) });
  }
  for (const change of records.changes) projectOf(change.origin?.sessionId)?.learned.set(change.uri, change);
  for (const { sessionId, given, counted } of records.recalls)
    for (const { uri, title } of given) if (counted.includes(uri)) projectOf(sessionId)?.recalled.set(uri, title);
  for (const { sessions } of projects.values()) sessions.sort((a, b) => b.session.activeAt - a.session.activeAt);
  return [...projects.values()].sort((a, b) => spentOf(b.usage) - spentOf(a.usage) || b.turns - a.turns);
}
