// Copies that have neither the ids nor the times of their originals. The agent marks them, and the text tells the rest:
// where a legacy fork's copy ends, and which session another agent has imported.

import type { TurnText } from "../../transcript/forks";
import { countCopiedTurns, isHeldElsewhere, lastImportedFrom, turnTextsOf } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { byPosition } from "../../transcript/ids";
import { spelled } from "../../transcript/project";
import type { Message, Session } from "../../transcript/records";
import { isCopy } from "../../transcript/records";
import type { Database } from "../database";
import type { Tombstone } from "../draft/tombstone";
import { messagesOf } from "../messages";
import { getSession } from "../sessions";
import { getTombstone } from "../tombstones";
import { changeCopy, linkToSession, linkToTombstone } from "./link";
import type { Origin } from "./origins";

type Candidate = { session: Session; turns: TurnText[] } | { tombstone: Tombstone; turns: TurnText[]; key: string };

/** The turns that were said in a session before `time`, less those that another holds. */
async function turnsOfSession(db: Database, session: Session, time: number): Promise<Candidate> {
  const messages = await messagesOf(db, session.id);
  return {
    session,
    turns: turnTextsOf(messages.filter((one) => one.created <= time && !isHeldElsewhere(one, session))),
  };
}

const turnsOfTombstone = (tombstone: Tombstone): Candidate[] =>
  tombstone.keyedTurns ? [{ tombstone, ...tombstone.keyedTurns }] : [];

const isDeleted = (one: Candidate): boolean => "tombstone" in one && !one.tombstone.pruned;

/** The origin that the agent names, and those that it came from in turn. */
async function ancestorsOf(db: Database, fork: Session, named: SessionId): Promise<Candidate[]> {
  const [ids, found] = [new Set([named]), [] as Candidate[]];
  for (const id of ids) {
    const [session, tombstone] = await Promise.all([getSession(db, id), getTombstone(db, id)]);
    if (session) found.push(await turnsOfSession(db, session, fork.about?.created ?? 0));
    if (tombstone) found.push(...turnsOfTombstone(tombstone));
    for (const other of session?.origins ?? tombstone?.origins ?? []) if (other !== fork.id) ids.add(other);
  }
  return found;
}

/** Resolves with `last` if the user has deleted that origin. */
async function link(db: Database, origin: Candidate, last: Message, now: number): Promise<Message | undefined> {
  if ("session" in origin) return void (await linkToSession(db, origin.session, { last, hasOwnOfOrigin: true }, now));
  await linkToTombstone(db, origin.tombstone, last, now);
  return origin.tombstone.pruned ? undefined : last;
}

/** Resolves with the last message that is a copy of a deleted one. */
export async function findEndOfCopy(db: Database, fork: Session, now: number): Promise<Message | undefined> {
  const named = fork.about?.fork?.restamped ? fork.about.fork.ofId : undefined;
  const ancestors = named ? await ancestorsOf(db, fork, named) : [];
  const [origin] = ancestors;
  if (!origin) return undefined;
  const turns = turnTextsOf(await messagesOf(db, fork.id));
  const copied = countCopiedTurns(turns, ancestors);
  const last = turns[copied - 1]?.last;
  if (!last) return undefined;
  const deleted = await link(db, origin, last, now);
  if (turns[copied]?.answer) await changeCopy(db, fork.id, now, (copy) => (copy.hasEnded = true));
  const ofDeleted = countCopiedTurns(turns, ancestors.filter(isDeleted));
  return deleted ?? turns[ofDeleted - 1]?.last;
}

const isSameFolder = (imported: Session, { directory = "", movedFrom = [] }: Origin): boolean =>
  [directory, ...movedFrom].some((folder) => spelled(folder) === spelled(imported.directory));

const hasEarlierTurns = (one: Candidate): boolean =>
  "session" in one ? !!(one.session.origins?.length || one.session.forgotten) : !!one.tombstone.origins?.length;

/**
 * Finds the session that another agent imported into this one. It must hold the last imported prompt: one that holds less
 * may only be what the true origin was forked from. Any that fits counts, so that none lends it less privacy than the true
 * one. Resolves with the last message that is a copy of a deleted one.
 */
export async function findImported(db: Database, imported: Session, now: number): Promise<Message | undefined> {
  const promptHashes = imported.copy?.promptHashes ?? [];
  const [sessions, tombstones, messages] = await Promise.all([
    db.sessions.where("opening.textHash").anyOf(promptHashes).toArray(),
    db.tombstones.filter((one) => one.id !== imported.id && isSameFolder(imported, one)).toArray(),
    messagesOf(db, imported.id),
  ]);
  const turns = turnTextsOf(messages.filter((message) => isCopy(message, imported)));
  const [last, lastAsked] = [turns.at(-1)?.last, turns.findLast(({ prompt }) => prompt !== "")];
  if (!last || !lastAsked) return undefined;
  const candidates = tombstones.flatMap(turnsOfTombstone);
  for (const session of sessions)
    if (session.format !== imported.format && isSameFolder(imported, session))
      candidates.push(await turnsOfSession(db, session, last.created));
  const deleted: Message[] = [];
  for (const candidate of candidates) {
    const held = lastImportedFrom({ ...candidate, hasEarlierTurns: hasEarlierTurns(candidate) }, turns, promptHashes);
    if (held === lastAsked) await link(db, candidate, last, now);
    if (held && isDeleted(candidate)) deleted.push(held === lastAsked ? last : held.last);
  }
  return deleted.sort(byPosition).at(-1);
}
