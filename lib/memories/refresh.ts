// Keeps the local copy of the server's memories up to date. A memory is fetched only if its entry in the listing has
// changed.

import { isFailureOfKind, RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { ListedMemory, Memories } from "../destinations/memories";
import { NEVER } from "../jobs/loop";
import type { Connection } from "../settings/settings";
import { inBatches } from "../store/core/batches";
import { readConfig, readMemoryStatus } from "../store/core/meta";
import { changeMemorySync, memoriesOf, readMemorySync, saveFetchedMemories } from "../store/memories/memories";
import type { FetchedMemory } from "./model/history";
import { isOnServer, titleOfMemory } from "./model/memory";

/** The lock for fetching and storing a memory, so that an older version never overwrites a newer one. */
export const MEMORY_LOCK = "memories";
const REFRESH_LOCK = "refresh";
const CONCURRENT_READS = 4;
const BATCH = 100;

export async function recordFetchedMemories(ctx: DeliveryContext, fetchedMemories: FetchedMemory[]): Promise<void> {
  for (const memory of await saveFetchedMemories(ctx.db, fetchedMemories, ctx.now())) {
    const message = `A memory that you forgot is back: ${titleOfMemory(memory)}`;
    ctx.log({ code: "memories.returned", message, details: { uri: memory.uri } });
  }
}

type Wanted = Omit<ListedMemory, "stamp"> & { stamp?: string };

/** A memory that cannot be fetched does not stop the others. Resolves with those failures. */
async function readBatch(
  ctx: DeliveryContext,
  memories: Memories,
  destination: string,
  batch: Wanted[],
): Promise<RequestFailure[]> {
  const [fetchedMemories, failures]: [FetchedMemory[], RequestFailure[]] = [[], []];
  const waiting = batch.values();
  async function readWaiting(): Promise<void> {
    for (const wanted of waiting) {
      try {
        fetchedMemories.push({ destination, ...wanted, body: await memories.read(wanted.uri) });
      } catch (error) {
        // No status means that the server did not respond, and each of the other requests would time out too.
        if (!isFailureOfKind(error, "failed", "rejected", "not-found") || error.status === undefined) throw error;
        failures.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: CONCURRENT_READS }, readWaiting));
  await recordFetchedMemories(ctx, fetchedMemories);
  return failures;
}

async function readChanged(ctx: DeliveryContext, connection: Connection): Promise<void> {
  const { db } = ctx;
  const { destination } = connection;
  const { memories } = await ctx.destination(connection);
  const [listed, stored] = await Promise.all([memories.list(), memoriesOf(db, destination)]);
  const onServer = new Map(stored.filter(isOnServer).map((memory) => [memory.uri, memory]));
  const uris = new Set(listed.map(({ uri }) => uri));
  const wanted: Wanted[] = [
    ...listed.filter(({ uri, stamp }) => onServer.get(uri)?.stamp !== stamp).sort((a, b) => b.changedAt - a.changedAt),
    // The listing can be older than a change that we made, so each missing memory is fetched to confirm that it is
    // gone.
    ...[...onServer.values()].filter(({ uri }) => !uris.has(uri)).map(({ uri, changedAt }) => ({ uri, changedAt })),
  ];
  const failures: RequestFailure[] = [];
  let read = 0;
  for (const batch of inBatches(wanted, BATCH)) {
    if (wanted.length > BATCH) await changeMemorySync(db, destination, { progress: { read, total: wanted.length } });
    failures.push(...(await ctx.lock(MEMORY_LOCK, () => readBatch(ctx, memories, destination, batch))));
    read += batch.length;
  }
  const [first] = failures;
  if (first) throw new RequestFailure("failed", `${failures.length} could not be read. ${first.message}`);
}

/** A failure is stored in the sync state, for the page to show. Call this under `REFRESH_LOCK`. */
async function refresh(ctx: DeliveryContext, connection: Connection): Promise<void> {
  const { destination } = connection;
  const began = ctx.now();
  const ended = { triedAt: began, progress: undefined };
  // If the background is killed meanwhile, `progress` remains, which makes the next background refresh again.
  await changeMemorySync(ctx.db, destination, { stale: false, progress: { read: 0, total: 0 } });
  try {
    await ctx.keepAwake(() => readChanged(ctx, connection));
    await changeMemorySync(ctx.db, destination, { ...ended, at: began, problem: undefined });
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    await changeMemorySync(ctx.db, destination, { ...ended, problem: error.message });
    if (error.kind !== "unreachable")
      ctx.log({ code: "memories.unread", message: `Could not read the server's memories: ${error.message}` });
  }
}

export const refreshMemories = (ctx: DeliveryContext, connection: Connection): Promise<void> =>
  ctx.lock(REFRESH_LOCK, () => refresh(ctx, connection));

/** Refreshes once per audit interval, and sooner after a failure or an extraction. */
async function refreshIfDue(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const { triedAt = 0, problem, progress, stale } = (await readMemorySync(db, connection.destination)) ?? {};
  const { retryMaxMs, auditMs } = settings.delays;
  const dueAt = triedAt + (problem ? retryMaxMs : stale || progress ? retryMaxMs / 12 : auditMs);
  // A time in the future was stored before the clock was set back.
  if (triedAt <= ctx.now() && dueAt > ctx.now()) return dueAt;
  await refresh(ctx, connection);
  return 0;
}

/** Takes the lock before it decides, or a refresh that is still running would look like one that was interrupted. */
export const refreshStep = (ctx: DeliveryContext): Promise<number> => ctx.lock(REFRESH_LOCK, () => refreshIfDue(ctx));
