// Looking within sessions: for every match of a query, and for the files that they changed.

import { toComparable } from "../log/filter-syntax";
import { homeOf } from "../privacy/projects";
import type { Database } from "../store/database";
import { readConfig } from "../store/meta";
import { planSearchOfSession } from "../store/packs";
import { byPosition, type Position, type SessionId } from "../transcript/ids";
import { parseSearch } from "./query";
import { passing, readSurvey } from "./read-docs";

export interface Found extends Position {
  /** At least 1, for a message that only the keys chose. */
  count: number;
}

/** Oldest first. */
export async function findIn(
  db: Database,
  id: SessionId,
  text: string,
  now: number,
  signal: AbortSignal,
): Promise<Found[]> {
  const search = parseSearch(text, now);
  const [survey, config] = await Promise.all([planSearchOfSession(db, id), readConfig(db)]);
  const found: Found[] = [];
  for await (const batch of readSurvey(db, survey)) {
    if (signal.aborted) break;
    const texts = await batch.texts();
    for (const [i, { id: messageId, order, shown }] of await passing(
      db,
      search,
      batch,
      homeOf(batch.session, config),
    )) {
      const whole = texts[i] ?? "";
      if (search.words.score(toComparable(whole)) === undefined) continue;
      const matcher = search.words.matcherFor(whole);
      found.push({ id: messageId, order, count: (matcher && whole.slice(0, shown).match(matcher)?.length) ?? 1 });
    }
  }
  return found.sort(byPosition);
}

export interface ChangedFile {
  path: string;
  /** The messages that changed it, oldest first. */
  by: { sessionId: SessionId; id: string; created: number }[];
}

/** In the order of their paths. */
export async function filesChangedIn(db: Database, ids: SessionId[]): Promise<ChangedFile[]> {
  const files = new Map<string, ChangedFile["by"]>();
  for (const sessionId of ids)
    for await (const { heads } of readSurvey(db, await planSearchOfSession(db, sessionId)))
      for (const { id, created, changed } of heads)
        for (const path of changed)
          files
            .set(path, files.get(path) ?? [])
            .get(path)
            ?.push({ sessionId, id, created });
  return [...files]
    .map(([path, by]) => ({ path, by: by.sort((a, b) => a.created - b.created) }))
    .sort((a, b) => a.path.localeCompare(b.path));
}
