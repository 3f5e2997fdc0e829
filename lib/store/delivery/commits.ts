// Reads and writes commits: the archives that each memory server has made, and what it extracted from them.

import type { Collection } from "dexie";
import { type Commit, untracedIf } from "../../delivery/model/commit";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";

type CommitKey = [destination: string, SessionId, memoryId: string, archive: number];

const commitKey = ({ destination, sessionId, memory, archive }: Commit): CommitKey => [
  destination,
  sessionId,
  memory.id,
  archive,
];

const ofSession = (db: Database, destination: string, id: SessionId): Collection<Commit, CommitKey> =>
  db.commits.where(":id").between(...startingWith(destination, id));

export async function commitsOf(db: Database, destination: string, id: SessionId): Promise<Commit[]> {
  const commits = await ofSession(db, destination, id).toArray();
  return commits.sort((a, b) => a.at - b.at || a.archive - b.archive);
}

/** A commit that is already stored is left unchanged, so that its extraction result is kept. */
export async function addCommits(db: Database, commits: Commit[]): Promise<void> {
  const known = await db.commits.bulkGet(commits.map(commitKey));
  await db.commits.bulkPut(commits.filter((_, i) => !known[i]));
}

export const removeCommits = (db: Database, commits: Commit[]): Promise<void> =>
  db.commits.bulkDelete(commits.map(commitKey));

export async function removeCommitsOf(db: Database, destination: string, id: SessionId): Promise<void> {
  await ofSession(db, destination, id).delete();
}

/** The commits whose running extraction is due to be polled. */
export const commitsToCheck = (db: Database, now: number): Promise<Commit[]> =>
  db.commits.where("checkAt").belowOrEqual(now).toArray();

export const nextCommitCheck = async (db: Database): Promise<number | undefined> =>
  (await db.commits.orderBy("checkAt").first())?.checkAt;

export async function noteExtraction(
  db: Database,
  commit: Commit,
  { extraction, checkAt, failedAt }: Pick<Commit, "extraction" | "checkAt" | "failedAt">,
): Promise<void> {
  await db.commits.update(commitKey(commit), { extraction, checkAt, failedAt, untraced: untracedIf(extraction) });
}

/** The commits whose extraction failed, newest first, without those that the user dismissed. */
export const failedCommits = (db: Database, destination: string, limit: number): Promise<Commit[]> =>
  db.commits
    .orderBy("failedAt")
    .reverse()
    .filter((commit) => commit.destination === destination)
    .limit(limit)
    .toArray();

export async function dismissFailedCommits(db: Database, destination: string, id: SessionId): Promise<void> {
  await ofSession(db, destination, id)
    .filter(({ failedAt }) => failedAt !== undefined)
    .modify({ failedAt: null });
}

export const untracedCommits = (db: Database, destination: string, limit: number): Promise<Commit[]> =>
  db.commits
    .where("untraced")
    .equals(1)
    .filter((commit) => commit.destination === destination)
    .limit(limit)
    .toArray();

export async function noteOriginsRecorded(db: Database, commit: Commit): Promise<void> {
  await db.commits.update(commitKey(commit), { untraced: undefined });
}

export async function memoryIdsCommittedSince(db: Database, destination: string, time: number): Promise<Set<string>> {
  const keys = await db.commits.where("at").aboveOrEqual(time).primaryKeys();
  return new Set(keys.flatMap(([to, , memoryId]) => (to === destination ? memoryId : [])));
}
