// Which memory session each session is delivered to.
import { type Link, withMismatch } from "../alignment/link";
import type { SessionId } from "../transcript/ids";
import { type Database, startingWith } from "./database";

export const linkOf = (db: Database, destination: string, id: SessionId): Promise<Link | undefined> =>
  db.links.get([destination, id]);

/** On every destination that it has been delivered to. */
export async function linksOf(db: Database, id: SessionId): Promise<Link[]> {
  const keys: [string, SessionId][] = [];
  for (let link = await db.links.toCollection().first(); link; ) {
    keys.push([link.destination, id]);
    link = await db.links.where(":id").above(startingWith(link.destination)[1]).first();
  }
  return (await db.links.bulkGet(keys)).filter((link) => link !== undefined);
}

/** Leaves out sessions that have none. */
export const linksTo = async (db: Database, destination: string, ids: SessionId[]): Promise<Link[]> =>
  (await db.links.bulkGet(ids.map((id) => [destination, id]))).filter((link) => link !== undefined);

export const hasDeliveredElsewhere = async (db: Database, destination: string): Promise<boolean> =>
  (await db.links.filter((link) => link.destination !== destination).first()) !== undefined;

/** Resolves with the link as stored, with its `mismatch` worked out anew. */
export async function saveLink(db: Database, link: Link): Promise<Link> {
  const stored = withMismatch(link);
  await db.links.put(stored);
  return stored;
}
