// One day, by project.

import type { MemoryChangeRow } from "../alignment/memory";
import type { Recall } from "../alignment/recall";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import { type Ledger, spentOf, sumUsage, type Total, toUsage, type Usage } from "./ledger";
import { placeOf } from "./places";
import { type Sums, wordsOf } from "./sums";

export interface Doings {
  turns: number;
  failedCommands: number;
  files: Set<string>;
  usage: Usage;
}

export interface ProjectDay extends Doings {
  home: string;
  /** Less subagents. */
  sessionCount: number;
  /** The latest first. On a very busy day, only some. */
  sessions: (Doings & { session: Session })[];
  /** The last change to each memory. */
  learned: Map<string, MemoryChangeRow>;
  /** Their titles, by address. */
  recalled: Map<string, string>;
}

export interface DayRecords {
  day: string;
  totals: Total[];
  ledgers: Ledger[];
  changes: MemoryChangeRow[];
  recalls: Recall[];
  /** All that the three above name. */
  sessions: ReadonlyMap<SessionId, Session>;
}

const nothingDone = (): Doings => ({ turns: 0, failedCommands: 0, files: new Set(), usage: toUsage() });

function addDoing(to: Doings, topic: string, [word = ""]: string[], figures: number[]): void {
  if (topic === "answers") to.usage = sumUsage([to.usage, toUsage(figures)]);
  if (topic === "files") to.files.add(word);
  if (topic !== "work") return;
  to.turns += figures[0] ?? 0;
  to.failedCommands += figures[1] ?? 0;
}

function doingsOn(day: string, sums: Sums): Doings {
  const doings = nothingDone();
  for (const [name, figures] of sums) {
    const [topic = "", on, ...words] = wordsOf(name);
    if (on === day) addDoing(doings, topic, words, figures);
  }
  return doings;
}

/** The dearest project first. */
export function digestOf(records: DayRecords, homeOf: (located: Pick<Total, "place">) => string): ProjectDay[] {
  const projects = new Map<string, ProjectDay>();
  function projectAt(located: Pick<Total, "place">): ProjectDay {
    const home = homeOf(located);
    const project = projects.get(home) ?? {
      ...nothingDone(),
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
      else addDoing(projectAt(total), total.topic, wordsOf(name), figures);
    }
  for (const { id, sums } of records.ledgers) {
    const session = records.sessions.get(id);
    if (session && !session.parentId) projectOf(id)?.sessions.push({ session, ...doingsOn(records.day, sums) });
  }
  for (const change of records.changes) projectOf(change.origin?.sessionId)?.learned.set(change.uri, change);
  for (const { sessionId, given, counted } of records.recalls)
    for (const { uri, title } of given) if (counted.includes(uri)) projectOf(sessionId)?.recalled.set(uri, title);
  for (const { sessions } of projects.values()) sessions.sort((a, b) => b.session.activeAt - a.session.activeAt);
  return [...projects.values()].sort((a, b) => spentOf(b.usage) - spentOf(a.usage) || b.turns - a.turns);
}
