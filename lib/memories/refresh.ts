// Keeps our copy of the server's memories. A body is read only if its listing has changed.

import { isHeld, titleOfMemory } from "../alignment/memory";
import type { Sighting } from "../alignment/memory-history";
import { failedAs, RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { ListedMemory, Memories } from "../destinations/memories";
import { NEVER } from "../loops/loop";
import type { Connection } from "../settings/settings";
import { changeMirror, memoriesOf, readMirror, saveSightings } from "../store/memories";
import { readConfig, readMemoryStatus } from "../store/meta";
import { slices } from "../store/slices";

/** Whoever reads a memory's body and stores it holds this meanwhile, so that an older reading never lands on a newer. */
export const READING = "memories";
const LANES = 4;
const BATCH = 100;

export async function recordSightings(ctx: DeliveryContext, sightings: Sighting[]): Promise<void> {
  for (const memory of await saveSightings(ctx.db, sightings, ctx.now())) {
    const message = `A memory that you forgot is back: ${titleOfMemory(memory)}`;
    ctx.log({ code: "memories.returned", message, details: { uri: memory.uri } });
  }
}

type Wanted = Omit<ListedMemory, "stamp"> & { stamp?: string };

/** One that the server cannot give does not stop the others. Resolves with those failures. */
async function readBatch(
  ctx: DeliveryContext,
  memories: Memories,
  destination: string,
  batch: Wanted[],
): Promise<RequestFailure[]> {
  const [sightings, failures]: [Sighting[], RequestFailure[]] = [[], []];
  const waiting = batch.values();
  async function lane(): Promise<void> {
    for (const wanted of waiting) {
      try {
        sightings.push({ destination, ...wanted, body: await memories.read(wanted.uri) });
      } catch (error) {
        // With no status the server did not answer, and would keep each of the others waiting as long.
        if (!failedAs(error, "failed", "rejected", "not-found") || error.status === undefined) throw error;
        failures.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: LANES }, lane));
  await recordSightings(ctx, sightings);
  return failures;
}

async function readChanged(ctx: DeliveryContext, connection: Connection): Promise<void> {
  const { db } = ctx;
  const { destination } = connection;
  const { memories } = await ctx.destination(connection);
  const [listed, stored] = await Promise.all([memories.list(), memoriesOf(db, destination)]);
  const held = new Map(stored.filter(isHeld).map((memory) => [memory.uri, memory]));
  const uris = new Set(listed.map(({ uri }) => uri));
  const wanted: Wanted[] = [
    ...listed.filter(({ uri, stamp }) => held.get(uri)?.stamp !== stamp).sort((a, b) => b.changedAt - a.changedAt),
    // A listing can be older than a change of our own, so a read confirms that these are gone.
    ...[...held.values()].filter(({ uri }) => !uris.has(uri)).map(({ uri, changedAt }) => ({ uri, changedAt })),
  ];
  const failures: RequestFailure[] = [];
  let read = 0;
  for (const batch of slices(wanted, BATCH)) {
    if (wanted.length > BATCH) await changeMirror(db, destination, { progress: { read, total: wanted.length } });
    failures.push(...(await ctx.lock(READING, () => readBatch(ctx, memories, destination, batch))));
    read += batch.length;
  }
  const [first] = failures;
  if (first) throw new RequestFailure("failed", `${failures.length} could not be read. ${first.message}`);
}

/** A failure is stored with the copy, for the page to show. */
export function refreshMemories(ctx: DeliveryContext, connection: Connection): Promise<void> {
  const { destination } = connection;
  return ctx.lock("refresh", async () => {
    const began = ctx.now();
    const ended = { triedAt: began, progress: undefined };
    // `progress` stays if the background dies meanwhile, which has the next one begin again.
    await changeMirror(ctx.db, destination, { stale: false, progress: { read: 0, total: 0 } });
    try {
      await ctx.awake(() => readChanged(ctx, connection));
      await changeMirror(ctx.db, destination, { ...ended, at: began, problem: undefined });
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      await changeMirror(ctx.db, destination, { ...ended, problem: error.message });
      if (error.kind !== "unreachable")
        ctx.log({ code: "memories.unread", message: `Could not read the server's memories: ${error.message}` });
    }
  });
}

/** Refreshes as often as sessions are audited, and soon after a failure or an extraction. */
export async function refreshStep(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const { triedAt = 0, problem, progress, stale } = (await readMirror(db, connection.destination)) ?? {};
  const { retryMaxMs, auditMs } = settings.delays;
  const dueAt = triedAt + (problem ? retryMaxMs : stale || progress ? retryMaxMs / 12 : auditMs);
  // A time that lies ahead was stored before the clock was set back.
  if (triedAt <= ctx.now() && dueAt > ctx.now()) return dueAt;
  await refreshMemories(ctx, connection);
  return 0;
}
