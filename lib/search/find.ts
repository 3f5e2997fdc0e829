// Searches within sessions: for every match of a query, for the files that they changed, and for their commits.

import { removalReasonOf } from "../format/shown";
import { toComparable } from "../query/syntax";
import type { Database } from "../store/core/database";
import { fullMessages, messagesById } from "../store/core/messages";
import { readConfig } from "../store/core/meta";
import { commitsIn, type GitCommit } from "../transcript/commits";
import { byPosition, type Position, type SessionId } from "../transcript/ids";
import { isCopy } from "../transcript/session";
import type { DocFields } from "./doc";
import { parseSearch } from "./query";
import { docsPassingKeys, readSessionDocs, readTexts } from "./read-docs";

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
  const config = await readConfig(db);
  const found: MessageMatch[] = [];
  for await (const batch of readSessionDocs(db, id)) {
    if (signal.aborted) break;
    const heads = (await docsPassingKeys(db, search, batch, config)).map(([, head]) => head);
    const texts = await readTexts(
      db,
      heads.map((head) => [id, head.id]),
    );
    for (const [i, { id: messageId, order, shown }] of heads.entries()) {
      const whole = texts[i] ?? "";
      if (!search.words.match(toComparable(whole)).hasAllWords) continue;
      const matcher = search.words.matcherFor(whole);
      found.push({ id: messageId, order, count: (matcher && whole.slice(0, shown).match(matcher)?.length) ?? 1 });
    }
  }
  return found.sort(byPosition);
}

export interface ChangedFile {
  path: string;
  /** The messages that changed the file, oldest first. */
  by: SessionWork[];
}

/** A message that changed a file or made a commit. */
interface SessionWork {
  sessionId: SessionId;
  id: string;
  created: number;
  /** Why it does not count as this session's work, such as "reverted". */
  mark?: string;
}

/** Yields the messages of these sessions that the index says are wanted. */
async function* wantedMessages(
  db: Database,
  ids: SessionId[],
  isWanted: (head: DocFields) => boolean,
): AsyncGenerator<{ head: DocFields; work: SessionWork }> {
  for (const sessionId of ids)
    for await (const { session, heads } of readSessionDocs(db, sessionId)) {
      const wanted = new Map(heads.filter(isWanted).map((head) => [head.id, head]));
      for (const message of await messagesById(db, sessionId, [...wanted.keys()])) {
        const [{ id, created }, head] = [message, wanted.get(message.id)];
        const mark = removalReasonOf(message, session) ?? (isCopy(message, session) ? "before the fork" : undefined);
        if (head) yield { head, work: { sessionId, id, created, mark } };
      }
    }
}

const byTime = (a: SessionWork, b: SessionWork): number => a.created - b.created;

/** Sorted by path. */
export async function filesChangedIn(db: Database, ids: SessionId[]): Promise<ChangedFile[]> {
  const files = new Map<string, SessionWork[]>();
  for await (const { head, work } of wantedMessages(db, ids, ({ changed }) => changed.length > 0))
    for (const path of head.changed) if (!files.get(path)?.push(work)) files.set(path, [work]);
  return [...files].map(([path, by]) => ({ path, by: by.sort(byTime) })).sort((a, b) => a.path.localeCompare(b.path));
}

/** Oldest first. */
export async function commitsMadeIn(db: Database, ids: SessionId[]): Promise<(GitCommit & SessionWork)[]> {
  const made: (GitCommit & SessionWork)[] = [];
  for await (const { work } of wantedMessages(db, ids, ({ commits }) => commits.length > 0))
    for (const { blocks } of await fullMessages(db, work.sessionId, [work.id]))
      made.push(...commitsIn(blocks).map((commit) => ({ ...commit, ...work })));
  return made.sort(byTime);
}
