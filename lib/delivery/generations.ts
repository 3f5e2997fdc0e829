// A session goes on in a new memory session each time that one is spoiled. Every install must choose the same one, even
// when some have been deleted: the last that exists, or else the first.

import { type Link, memoryName } from "../alignment/link";
import { RequestFailure } from "../connection/failure";
import type { Destination, MemorySession } from "../destinations/destination";
import type { Session } from "../transcript/records";
import type { Reading } from "./prove";

/** So many absent ones in a row are taken for the end. */
const LOOK_AHEAD = 2;

export const nextName = (session: Session, link: Link): string => memoryName(session, link.earlier.length + 2);

export async function existsAfter(server: Destination, session: Session, generation: number): Promise<boolean> {
  const names = Array.from({ length: LOOK_AHEAD }, (_, i) => memoryName(session, generation + i + 1));
  return (await Promise.all(names.map((name) => server.find(name)))).some(Boolean);
}

/** Reads each of a session's memory sessions, and resolves with the link to the one in which delivery goes on. */
export async function readGenerations(server: Destination, session: Session, known: Link): Promise<[Link, Reading[]]> {
  const memories: MemorySession[] = [...known.earlier, known.memory];
  while (await existsAfter(server, session, memories.length))
    memories.push(await server.locate(memoryName(session, memories.length + 1)));
  const readings: Reading[] = [];
  let last = 0;
  for (const [i, memory] of memories.entries()) {
    const holdings = await server.read(memory, 0);
    readings.push({ memory, live: [], archives: [], highest: 0, ...holdings });
    if (holdings) last = i;
  }
  return [
    { ...known, memory: memories[last] ?? known.memory, earlier: memories.slice(0, last) },
    readings.slice(0, last + 1),
  ];
}

/**
 * Deletes each of a session's memory sessions, the last first, and resolves with true once they are seen to be gone. It
 * goes by name, since another install may have made more than the `known`. `remove` deletes one, or says that it may not.
 */
export async function removeGenerations(
  server: Destination,
  session: Session,
  known: number,
  remove?: (memory: MemorySession) => Promise<boolean>,
): Promise<boolean> {
  let last = Math.max(1, known);
  while (await existsAfter(server, session, last)) last++;
  const names = Array.from({ length: last }, (_, i) => memoryName(session, last - i));
  return removeByName(server, names, remove);
}

export async function removeByName(
  server: Destination,
  names: string[],
  remove = (memory: MemorySession): Promise<boolean> => server.remove(memory).then(() => true),
): Promise<boolean> {
  for (const name of names) {
    const memory = await server.find(name);
    if (!memory) continue;
    if (!(await remove(memory))) return false;
    if (await server.read(memory, 0))
      throw new RequestFailure("failed", `The memory server still has ${memory.id}, though it was asked to delete it`);
  }
  return true;
}
