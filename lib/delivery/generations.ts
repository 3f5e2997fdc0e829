// When the server corrupts a memory session, delivery continues in a new one: the next generation. Every install must
// choose the same generation, even if some were deleted. That is the last one that exists, or else the first.

import { RequestFailure } from "../connection/failure";
import type { Destination, MemorySession } from "../destinations/destination";
import type { Session } from "../transcript/session";
import { type Link, memorySessionName } from "./model/link";
import type { MemorySessionRead } from "./prove";

/** After this many consecutive missing generations, there are assumed to be no more. */
const LOOK_AHEAD = 2;

export const nextName = (session: Session, link: Link): string => memorySessionName(session, link.earlier.length + 2);

export async function existsAfter(server: Destination, session: Session, generation: number): Promise<boolean> {
  const names = Array.from({ length: LOOK_AHEAD }, (_, i) => memorySessionName(session, generation + i + 1));
  return (await Promise.all(names.map((name) => server.find(name)))).some(Boolean);
}

/** Reads every generation of a session. The returned link points to the one in which delivery continues. */
export async function readGenerations(
  server: Destination,
  session: Session,
  known: Link,
): Promise<[Link, MemorySessionRead[]]> {
  const memories: MemorySession[] = [...known.earlier, known.memory];
  while (await existsAfter(server, session, memories.length))
    memories.push(await server.locate(memorySessionName(session, memories.length + 1)));
  const readings: MemorySessionRead[] = [];
  let last = 0;
  for (const [i, memory] of memories.entries()) {
    const contents = await server.read(memory, 0);
    readings.push({ memory, live: [], archives: [], highest: 0, ...contents });
    if (contents) last = i;
  }
  return [
    { ...known, memory: memories[last] ?? known.memory, earlier: memories.slice(0, last) },
    readings.slice(0, last + 1),
  ];
}

/**
 * Deletes every generation of a session, last first, and resolves with true once they are confirmed gone. They are
 * found by name, because another install may have created more than the `known` number. `remove` deletes one, or
 * resolves with false to stop.
 */
export async function removeGenerations(
  server: Destination,
  session: Session,
  known: number,
  remove?: (memory: MemorySession) => Promise<boolean>,
): Promise<boolean> {
  let last = Math.max(1, known);
  while (await existsAfter(server, session, last)) last++;
  const names = Array.from({ length: last }, (_, i) => memorySessionName(session, last - i));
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
