// Reads and writes links, which say which memory session each session is delivered to.
import type { Collection } from "dexie";
import { isMismatched, type Link } from "../../delivery/model/link";
import type { SessionId } from "../../transcript/ids";
import { type Database, startingWith } from "../core/database";

export const linkOf = (db: Database, destination: string, id: SessionId): Promise<Link | undefined> =>
  db.links.get([destination, id]);

/** The session's links on every destination that it has been delivered to. */
export async function linksOf(db: Database, id: SessionId): Promise<Link[]> {
  const keys: [string, SessionId][] = [];
  for (let link = await db.links.toCollection().first(); link; ) {
    keys.push([link.destination, id]);
    link = await db.links.where(":id").above(startingWith(link.destination)[1]).first();
  }
  return (await db.links.bulkGet(keys)).filter((link) => link !== undefined);
}

/** Sessions without a link are left out. */
export const linksTo = async (db: Database, destination: string, ids: SessionId[]): Promise<Link[]> =>
  (await db.links.bulkGet(ids.map((id) => [destination, id]))).filter((link) => link !== undefined);

export const hasDeliveredElsewhere = async (db: Database, destination: string): Promise<boolean> =>
  (await db.links.filter((link) => link.destination !== destination).first()) !== undefined;

const mismatches = (db: Database, destination: string): Collection<Link, [string, SessionId]> =>
  db.links
    .where("mismatch")
    .equals(1)
    .filter((link) => link.destination === destination);

export const mismatchedLinks = (db: Database, destination: string, limit: number): Promise<Link[]> =>
  mismatches(db, destination).limit(limit).toArray();

/** The links of sessions from which the server has lost messages. */
export const linksWithLosses = (db: Database, destination: string): Promise<Link[]> =>
  mismatches(db, destination)
    .filter((link) => !!link.verified?.missing.length)
    .toArray();

export async function sessionsByMemoryId(db: Database, destination: string): Promise<Map<string, SessionId>> {
  const links = await db.links
    .where(":id")
    .between(...startingWith(destination))
    .toArray();
  return new Map(links.flatMap((link) => [link.memory, ...link.earlier].map(({ id }) => [id, link.sessionId])));
}

/** Recomputes the link's `mismatch` and stores it. Resolves with the stored link. */
export async function saveLink(db: Database, link: Link, now: number): Promise<Link> {
  const stored: Link = isMismatched(link)
    ? { ...link, mismatch: 1, mismatchSince: link.mismatchSince ?? now }
    : { ...link, mismatch: undefined, mismatchSince: undefined };
  await db.links.put(stored);
  return stored;
}
