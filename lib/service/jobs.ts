// The background's jobs, and the tables that wake each of them. `lib/jobs/scheduler.ts` explains how they run.

import { createCompactor } from "../data/compactor";
import { createDeleter } from "../data/delete-many";
import { retentionStep } from "../data/prune";
import { auditStep } from "../delivery/auditor";
import { createDrain, PICK_ORDERS } from "../delivery/drain";
import { pollExtractions } from "../delivery/extraction";
import { checkMemoryHealth } from "../delivery/memory-health";
import { createOtherWriterCheck } from "../delivery/other-writers";
import { createPlanner } from "../delivery/plan";
import { createServerLock } from "../delivery/server-lock";
import { createStateUpdater } from "../delivery/state-updater";
import { vaultStep } from "../delivery/vault";
import { NEVER } from "../jobs/loop";
import { asLiveWork } from "../jobs/pacer";
import type { Job, StartJob } from "../jobs/scheduler";
import { callingAll } from "../jobs/scheduler";
import { recordOriginsStep } from "../memories/origins";
import { createRecallPoller } from "../memories/recalls";
import { refreshStep } from "../memories/refresh";
import { type CompanionListener, createCompanionRecorder } from "../recording/companion";
import { workingEngine } from "../recording/context";
import type { EngineSet } from "../recording/engine-set";
import { createEngineSet } from "../recording/engine-set";
import { createHistoryImporter } from "../recording/history";
import { settleInterrupted } from "../recording/interrupt";
import type { ReadQueue } from "../recording/read-queue";
import { createReadQueue } from "../recording/read-queue";
import { DEPTH } from "../recording/read-session";
import { lookForUnpaired } from "../recording/unpaired";
import { createIndexer } from "../search/index/indexer";
import type { Engine } from "../sources/http/engine";
import { readConfig } from "../store/core/meta";
import type { Watched } from "../store/core/on-write";
import { reclassifyNext } from "../store/migrations/format-6/reclassify";
import { removalCheckStep } from "../withdrawal/removal-check";
import { createWithdrawalRunner } from "../withdrawal/runner";
import type { ServiceContext } from "./context";
import type { Host } from "./host";
import { createPairingRenewer } from "./pairing";

/** Most delivery jobs sleep until a memory server is connected and healthy. */
const SERVER: Watched[] = ["meta.config", "meta.memory"];
const CONCURRENT_READS = 3;
const PROBE_TIMEOUT_MS = 2000;

export interface Jobs {
  engines: EngineSet;
  /** Wakes every job, for a change that no table shows, such as a new permission or password. */
  wakeAll: () => void;
}

interface Recording extends Jobs {
  readQueue: Pick<ReadQueue, "request">;
}

function startRecording(
  ctx: ServiceContext,
  host: Host,
  start: StartJob,
  signal: AbortSignal,
  listener: CompanionListener,
): Recording {
  // A power cut may undo these writes, but the history and the files can be read again.
  const relaxed = { ...ctx, db: host.relaxedDb };
  const reading = { spacingMs: 100, concurrency: CONCURRENT_READS };
  const queue = createReadQueue(ctx);
  const wakeReads = start({ step: queue.step, wakesOn: ["sessions", "engines"], ...reading });
  const readQueue: Recording["readQueue"] = {
    request(id, depth) {
      queue.request(id, depth);
      wakeReads();
    },
  };
  const probe = (url: string): Promise<Engine[]> =>
    host.connectEngines({ url, username: "", password: "", timeoutMs: PROBE_TIMEOUT_MS, signal });
  const wakeCompanion: () => void = host.companion
    ? start({ step: createCompanionRecorder(relaxed, host.companion, () => wakeCompanion(), signal, listener) })
    : () => {};
  const others: Job[] = [
    { step: createHistoryImporter(relaxed), wakesOn: ["backlog"], ...reading },
    { step: () => lookForUnpaired(ctx, probe) },
    { step: createPairingRenewer(ctx, host), wakesOn: ["engines"], spacingMs: 1000 },
  ];
  return {
    readQueue,
    engines: createEngineSet(ctx, { start, readQueue, report: ctx.report }, signal),
    wakeAll: callingAll([wakeReads, wakeCompanion, ...others.map(start)]),
  };
}

function startDelivery(ctx: ServiceContext, { readQueue }: Recording, start: StartJob): () => void {
  const serverLock = createServerLock(ctx);
  const drain = createDrain(ctx, serverLock);
  const wakeDrain = callingAll(
    PICK_ORDERS.map((order) =>
      start({ step: () => asLiveWork(() => drain(order)), wakesOn: [...SERVER, "outbox"], spacingMs: 25 }),
    ),
  );
  const plan = createPlanner(ctx, (id) => readQueue.request(id, DEPTH.tail));
  const withdraw = createWithdrawalRunner(ctx, serverLock);
  const others: Job[] = [
    {
      // A message that will never finish is settled first, or it would block the ones behind it.
      step: async () => Math.min(await settleInterrupted(ctx), await plan()),
      wakesOn: ["sessions", "bodies", "outbox", "engines", "meta.config", "meta.earlyFlushes"],
      spacingMs: 200,
    },
    { step: () => checkMemoryHealth(ctx), wakesOn: SERVER },
    { step: () => pollExtractions(ctx), wakesOn: [...SERVER, "commits"], spacingMs: 2000 },
    { step: () => auditStep(ctx), wakesOn: [...SERVER, "meta.verify", "meta.withdrawn"] },
    { step: () => vaultStep(ctx), wakesOn: [...SERVER, "commits", "meta.vault"], spacingMs: 2000 },
    { step: createOtherWriterCheck(ctx), wakesOn: SERVER, spacingMs: 500 },
    // A withdrawal takes the server lock, which the drain releases once it has nothing to send.
    { step: () => withdraw().finally(wakeDrain), wakesOn: [...SERVER, "outbox"], spacingMs: 200 },
    { step: () => removalCheckStep(ctx), wakesOn: [...SERVER, "sessions"], spacingMs: 500 },
  ];
  return callingAll([wakeDrain, ...others.map(start)]);
}

const memoryJobs = (ctx: ServiceContext): Job[] => [
  { step: () => recordOriginsStep(ctx), wakesOn: [...SERVER, "commits"], spacingMs: 500 },
  { step: () => refreshStep(ctx), wakesOn: [...SERVER, "meta.mirrors"], spacingMs: 500 },
  { step: createRecallPoller(ctx, (url) => workingEngine(ctx, url)), wakesOn: ["sessions"], spacingMs: 1000 },
];

async function reclassifyStep({ db, keepAwake, now }: ServiceContext, { relaxedDb }: Host): Promise<number> {
  if ((await readConfig(db)).reclassifiedTo === undefined) return NEVER;
  await keepAwake(() => reclassifyNext(relaxedDb, now()));
  return 0;
}

const storageJobs = (ctx: ServiceContext, host: Host): Job[] => [
  { step: createIndexer(host.relaxedDb, ctx.now, ctx.keepAwake), wakesOn: ["stale", "meta.config"], spacingMs: 1000 },
  { step: createCompactor(host.relaxedDb, ctx.now, ctx.keepAwake), wakesOn: ["blockLists", "stale"], spacingMs: 1000 },
  { step: createStateUpdater({ ...ctx, db: host.relaxedDb }), wakesOn: ["meta.config", "meta.statesFor"] },
  { step: createDeleter(ctx), wakesOn: ["meta.deletionQueue"] },
  { step: () => retentionStep(ctx), wakesOn: ["meta.config"] },
  { step: () => reclassifyStep(ctx, host) },
];

export function startJobs(
  ctx: ServiceContext,
  host: Host,
  start: StartJob,
  signal: AbortSignal,
  listener: CompanionListener,
): Jobs {
  const recording = startRecording(ctx, host, start, signal, listener);
  const wakeDelivery = startDelivery(ctx, recording, start);
  const wakeOthers = [...memoryJobs(ctx), ...storageJobs(ctx, host)].map(start);
  return { engines: recording.engines, wakeAll: callingAll([recording.wakeAll, wakeDelivery, ...wakeOthers]) };
}
