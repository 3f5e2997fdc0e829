// Searches within sessions: for every match of a query, and for the files that they changed.

import { removalReasonOf } from "../format/shown";
import { projectFolderOf } from "../privacy/projects";
import { toComparable } from "../query/syntax";
import type { Database } from "../store/core/database";
import { messagesById } from "../store/core/messages";
import { readConfig } from "../store/core/meta";
import { planSearchOfSession } from "../store/search/read-index";
import { byPosition, type Position, type SessionId } from "../transcript/ids";
import { isCopy } from "../transcript/session";
import { parseSearch } from "./query";
import { docsPassingKeys, readPlannedDocs } from "./read-docs";

export interface MessageMatch extends Position {
  /** The number of matches in the message. It is 1 for a message that only filter keys selected. */
  count: number;
}

/** Oldest first. */
export async function findIn(
  db: Database,
  id: SessionId,
  text: string,
  now: number,
  signal: AbortSignal,
): Promise<MessageMatch[]> {
  const search = parseSearch(text, now);
  const [plan, config] = await Promise.all([planSearchOfSession(db, id), readConfig(db)]);
  const found: MessageMatch[] = [];
  for await (const batch of readPlannedDocs(db, plan)) {
    if (signal.aborted) break;
    const texts = await batch.texts();
    for (const [i, { id: messageId, order, shown }] of await docsPassingKeys(
      db,
      search,
      batch,
      projectFolderOf(batch.session, config),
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
  /** The messages that changed the file, oldest first. */
  by: FileChange[];
}

export interface FileChange {
  sessionId: SessionId;
  id: string;
  created: number;
  /** Why the change does not count as this session's work, such as "reverted". */
  mark?: string;
}

/** Sorted by path. */
export async function filesChangedIn(db: Database, ids: SessionId[]): Promise<ChangedFile[]> {
  const files = new Map<string, ChangedFile["by"]>();
  for (const sessionId of ids)
    for await (const { session, heads } of readPlannedDocs(db, await planSearchOfSession(db, sessionId))) {
      const changing = new Map(heads.filter(({ changed }) => changed.length > 0).map((head) => [head.id, head]));
      for (const message of await messagesById(db, sessionId, [...changing.keys()])) {
        const { id, created } = message;
        const mark = removalReasonOf(message, session) ?? (isCopy(message, session) ? "before the fork" : undefined);
        for (const path of changing.get(id)?.changed ?? [])
          if (!files.get(path)?.push({ sessionId, id, created, mark }))
            files.set(path, [{ sessionId, id, created, mark }]);
      }
    }
  return [...files]
    .map(([path, by]) => ({ path, by: by.sort((a, b) => a.created - b.created) }))
    .sort((a, b) => a.path.localeCompare(b.path));
}
