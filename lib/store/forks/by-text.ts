// Finds copies that have neither the ids nor the times of their originals. The agent marks such a session as a copy.
// Comparing text then shows where an old-style fork's copy ends, or which session another agent imported.

import type { TurnHashes } from "../../transcript/forks";
import { countCopiedTurns, isOriginalRecorded, lastImportedFrom, turnHashesOf } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { byPosition } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import { normaliseFolder } from "../../transcript/project";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { getSession } from "../core/sessions";
import { getTombstone } from "../core/tombstones";
import { changeCopy, linkToSession, linkToTombstone } from "./link";
import type { OriginSession } from "./origins";

type Candidate = { session: Session; turns: TurnHashes[] } | { tombstone: Tombstone; turns: TurnHashes[]; key: string };

/** A session's turns before `time`, without those whose originals are in another recorded session. */
async function turnsOfSession(db: Database, session: Session, time: number): Promise<Candidate> {
  const messages = await messagesOf(db, session.id);
  return {
    session,
    turns: turnHashesOf(messages.filter((one) => one.created <= time && !isOriginalRecorded(one, session))),
  };
}

const turnsOfTombstone = (tombstone: Tombstone): Candidate[] =>
  tombstone.keyedTurns ? [{ tombstone, ...tombstone.keyedTurns }] : [];

const isDeleted = (one: Candidate): boolean => "tombstone" in one && !one.tombstone.pruned;

/** The origin that the agent names, and all the sessions that it came from. */
async function candidateOrigins(db: Database, fork: Session, named: SessionId): Promise<Candidate[]> {
  const [ids, found] = [new Set([named]), [] as Candidate[]];
  for (const id of ids) {
    const [session, tombstone] = await Promise.all([getSession(db, id), getTombstone(db, id)]);
    if (session) found.push(await turnsOfSession(db, session, fork.about?.created ?? 0));
    if (tombstone) found.push(...turnsOfTombstone(tombstone));
    for (const other of session?.origins ?? tombstone?.origins ?? []) if (other !== fork.id) ids.add(other);
  }
  return found;
}

/** Resolves with `last` if the user has deleted the origin. */
async function linkToCandidate(
  db: Database,
  origin: Candidate,
  last: Message,
  now: number,
): Promise<Message | undefined> {
  if ("session" in origin) return void (await linkToSession(db, origin.session, { last, copiesOriginals: true }, now));
  await linkToTombstone(db, origin.tombstone, last, now);
  return origin.tombstone.pruned ? undefined : last;
}

/**
 * Finds where the copied turns of a fork with new timestamps end. Resolves with the last copy of a deleted message, if
 * any.
 */
export async function findEndOfCopy(db: Database, fork: Session, now: number): Promise<Message | undefined> {
  const named = fork.about?.fork?.restamped ? fork.about.fork.ofId : undefined;
  const ancestors = named ? await candidateOrigins(db, fork, named) : [];
  const [origin] = ancestors;
  if (!origin) return undefined;
  const turns = turnHashesOf(await messagesOf(db, fork.id));
  const copied = countCopiedTurns(turns, ancestors);
  const last = turns[copied - 1]?.last;
  if (!last) return undefined;
  const deleted = await linkToCandidate(db, origin, last, now);
  if (turns[copied]?.answer) await changeCopy(db, fork.id, now, (copy) => (copy.hasEnded = true));
  const ofDeleted = countCopiedTurns(turns, ancestors.filter(isDeleted));
  return deleted ?? turns[ofDeleted - 1]?.last;
}

const isSameFolder = (imported: Session, { directory = "", movedFrom = [] }: OriginSession): boolean =>
  [directory, ...movedFrom].some((folder) => normaliseFolder(folder) === normaliseFolder(imported.directory));

const hasEarlierTurns = (one: Candidate): boolean =>
  "session" in one ? !!(one.session.origins?.length || one.session.forgotten) : !!one.tombstone.origins?.length;

/**
 * Finds the session that another agent imported into this one. It must contain the last imported prompt, because a
 * session with fewer may only be an ancestor of the real origin. Every match is linked, so the strictest privacy
 * applies. Resolves with the last copy of a deleted message, if any.
 */
export async function findImported(db: Database, imported: Session, now: number): Promise<Message | undefined> {
  const promptHashes = imported.copy?.promptHashes ?? [];
  const [sessions, tombstones, messages] = await Promise.all([
    db.sessions.where("opening.textHash").anyOf(promptHashes).toArray(),
    db.tombstones.filter((one) => one.id !== imported.id && isSameFolder(imported, one)).toArray(),
    messagesOf(db, imported.id),
  ]);
  const turns = turnHashesOf(messages.filter((message) => isCopy(message, imported)));
  const [last, lastAsked] = [turns.at(-1)?.last, turns.findLast(({ prompt }) => prompt !== "")];
  if (!last || !lastAsked) return undefined;
  const candidates = tombstones.flatMap(turnsOfTombstone);
  for (const session of sessions)
    if (session.format !== imported.format && isSameFolder(imported, session))
      candidates.push(await turnsOfSession(db, session, last.created));
  const deleted: Message[] = [];
  for (const candidate of candidates) {
    const lastMatch = lastImportedFrom(
      { ...candidate, hasEarlierTurns: hasEarlierTurns(candidate) },
      turns,
      promptHashes,
    );
    if (lastMatch === lastAsked) await linkToCandidate(db, candidate, last, now);
    if (lastMatch && isDeleted(candidate)) deleted.push(lastMatch === lastAsked ? last : lastMatch.last);
  }
  return deleted.sort(byPosition).at(-1);
}
