// A "stepped" background: its jobs run one step at a time on a clock that the test advances, with no timers, so that a
// run can be repeated exactly.

import { IDBFactory, IDBKeyRange } from "fake-indexeddb";
import { createDeleter } from "../../lib/data/delete-many.ts";
import { createDrain } from "../../lib/delivery/drain.ts";
import { pollExtractions } from "../../lib/delivery/extraction.ts";
import { checkMemoryHealth } from "../../lib/delivery/memory-health.ts";
import { createOtherWriterCheck } from "../../lib/delivery/other-writers.ts";
import { createPlanner } from "../../lib/delivery/plan.ts";
import { createServerLock } from "../../lib/delivery/server-lock.ts";
import { createStateUpdater } from "../../lib/delivery/state-updater.ts";
import { vaultStep } from "../../lib/delivery/vault.ts";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { recordOriginsStep } from "../../lib/memories/origins.ts";
import { createCatchUp } from "../../lib/recording/catch-up.ts";
import { settleInterrupted } from "../../lib/recording/interrupt.ts";
import { createReadQueue } from "../../lib/recording/read-queue.ts";
import { DEPTH, readWhole } from "../../lib/recording/read-session.ts";
import { createRecorder } from "../../lib/recording/recorder.ts";
import { memoryEditCommands } from "../../lib/service/commands/memories.ts";
import { memoryServerCommands } from "../../lib/service/commands/memory-server.ts";
import { sessionCommands } from "../../lib/service/commands/sessions.ts";
import { settingsCommands } from "../../lib/service/commands/settings.ts";
import { createMaskerSource } from "../../lib/service/masking.ts";
import { DEFAULT_ENGINE, DEFAULT_MEMORY, patchSettings } from "../../lib/settings/settings.ts";
import { readFrame } from "../../lib/sources/opencode/v1/events.ts";
import { createFrameReader } from "../../lib/sources/opencode/v2/events.ts";
import { connectEngines } from "../../lib/sources/registry.ts";
import { messageIdsOf, messagesOf } from "../../lib/store/core/message-ranges.ts";
import { storedMessages } from "../../lib/store/core/messages.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { updateNewestStates } from "../../lib/store/edit/update-states.ts";
import { reclassifyNext } from "../../lib/store/migrations/format-6/reclassify.ts";
import { openDatabase } from "../../lib/store/open.ts";
import { isVisible } from "../../lib/transcript/message.ts";
import { removalCheckStep } from "../../lib/withdrawal/removal-check.ts";
import { createWithdrawalRunner } from "../../lib/withdrawal/runner.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { createFakeEngine, frame } from "./engine.ts";
import { createLocks } from "./locks.ts";
import { createFakeMemory } from "./memory.ts";

/** A little before the first recording was made. */
export const INSTALLED = 1_798_219_000_000;
export const LOGIN = { url: DEFAULT_MEMORY, account: "", user: "" };

export const newDatabase = () => openDatabase("keptlog", { indexedDB: new IDBFactory(), IDBKeyRange });

let installs = 0;

export async function stepped({
  engine = createFakeEngine(),
  /** An optional OpenCode 2, at its default address. */
  service = undefined,
  memory = createFakeMemory(),
  connected = true,
  installedAt = INSTALLED,
  settings = {},
  db = newDatabase(),
} = {}) {
  let time = installedAt + 1000;
  let secrets = { memoryKey: "", passwords: {} };
  const logs = [];
  let seed = ++installs;
  const host = {
    connectEngines: (access) => connectEngines({ ...access, fetch: (access.url === SERVICE ? service : engine).fetch }),
    connectMemory: (access) => MEMORY_SERVER.connect({ ...access, fetch: (url, init) => k.memory.fetch(url, init) }),
    lock: createLocks(),
    readSecrets: async () => secrets,
    writeSecrets: async (next) => void (secrets = next),
  };
  const ctx = {
    db,
    now: () => ++time,
    elapsed: () => time,
    // Deterministic, but different in each install.
    random: () => 0.5 + ((seed = (seed * 48_271) % 2_147_483_647) % 3) / 16,
    log: (entries) => logs.push(...[entries].flat()),
    clientsOf: (url) =>
      host.connectEngines({ url, username: "", password: url === SERVICE ? service.password : "", timeoutMs: 1000 }),
    destination: async (connection) => host.connectMemory({ ...connection, key: secrets.memoryKey, timeoutMs: 1000 }),
    masker: createMaskerSource({ ...host, db }),
    readWhole: (id) => readWhole(ctx, id),
    hasHostPermission: async () => true,
    lock: createLocks(),
    keepAwake: (work) => work(),
  };

  const k = {
    ctx,
    db,
    engine,
    memory,
    logs,
    codes: () => logs.map((entry) => entry.code),
    commands: {
      ...settingsCommands(
        ctx,
        host,
        () => updateNewestStates(db, ctx.now()),
        () => {},
      ),
      ...memoryServerCommands(ctx, host),
      ...sessionCommands(ctx),
      ...memoryEditCommands(ctx),
    },
    now: ctx.now,
    wait: (ms) => void (time += ms),
    /** Forgets everything that is not stored, as a killed background does. */
    restart() {
      k.recorder = createRecorder(ctx, DEFAULT_ENGINE);
      k.recorder.addBreak();
      k.readQueue = createReadQueue(ctx);
      k.catchUpStep = createCatchUp(ctx, DEFAULT_ENGINE, k.readQueue);
      k.serviceRecorder = createRecorder(ctx, SERVICE);
      k.serviceRecorder.addBreak();
      k.serviceFrames = createFrameReader();
      k.serviceCatchUpStep = createCatchUp(ctx, SERVICE, k.readQueue);
      const plan = createPlanner(ctx, (id) => k.readQueue.request(id, DEPTH.tail));
      k.plan = async () => Math.min(await settleInterrupted(ctx), await plan());
      const serverLock = createServerLock(ctx);
      k.drain = createDrain(ctx, serverLock);
      k.updateStates = createStateUpdater(ctx);
      k.deleteStep = createDeleter(ctx);
      k.watchWriters = createOtherWriterCheck(ctx);
      k.withdrawStep = createWithdrawalRunner(ctx, serverLock);
    },
    engineIs: (state) => db.engines.put({ url: DEFAULT_ENGINE, state, failures: 0, unknownEvents: {} }),
    serviceIs: (state) => db.engines.put({ url: SERVICE, format: "opencode-2", state, failures: 0, unknownEvents: {} }),
    /** Passes events of OpenCode 2 to the recorder, and writes them. */
    async hearService(...events) {
      for (const change of events.flatMap((event) => k.serviceFrames(JSON.stringify(event))))
        if ("sessionId" in change) k.serviceRecorder.add(change);
      while ((await k.serviceRecorder.write()) === 0);
    },
    /** Passes events to the recorder without the engine storing them. */
    hear(...events) {
      for (const { type, properties } of events) {
        const change = readFrame(frame(type, properties).slice("data: ".length));
        if ("sessionId" in change) k.recorder.add(change);
      }
    },
    async write() {
      while ((await k.recorder.write()) === 0);
    },
    /** The engine stores these events, and Keptlog records them. */
    async record(...events) {
      for (const event of events) engine.store(event);
      k.hear(...events);
      await k.write();
    },
    async read() {
      while ((await k.readQueue.step()) === 0);
    },
    async catchUp() {
      await k.catchUpStep();
      await k.read();
      if (!service) return;
      await k.serviceCatchUpStep();
      await k.read();
    },
    /** Runs every job until `ms` have passed and nothing more is due. */
    async run(ms = 10_000) {
      const end = time + ms;
      while (await reclassifyNext(db, time));
      while ((await k.updateStates()) === 0);
      for (let next = 0; next <= end; ) {
        time = Math.max(time, next);
        const checkAt = await checkMemoryHealth(ctx);
        let planAt = await k.plan();
        const readAt = await k.readQueue.step();
        if (readAt === 0) planAt = 0;
        const withdrawAt = await k.withdrawStep();
        const drainAt = await k.drain("oldest");
        // Skip a healthy server's routine checks, which would make a long wait slow.
        const well = (await db.meta.get("memory"))?.value.failures === 0;
        next = Math.min(
          well && checkAt ? Infinity : checkAt,
          planAt,
          readAt,
          drainAt,
          await pollExtractions(ctx),
          await vaultStep(ctx),
          withdrawAt,
          await recordOriginsStep(ctx),
          await removalCheckStep(ctx),
        );
      }
      time = Math.max(time, end);
    },
    async flush(id, ms) {
      await k.commands.flush(id);
      await k.run(ms);
    },
    session: (id) => db.sessions.get(id),
    messages: async (id) => (await messagesOf(db, id)).filter(isVisible),
    states: async (id) => (await k.messages(id)).map((message) => message.state),
    full: async (id) => storedMessages(db, id, await messageIdsOf(db, id)),
    /** The stored messages in the engine's shape, to compare with what the engine returns. */
    copy: async (id) =>
      (await k.full(id))
        .filter(({ message }) => !message.removedAt)
        .map(({ info, parts }) => ({
          info,
          parts: parts.filter((part) => !part.removed).map((part) => part.data),
        })),
  };
  await changeConfig(db, (config) => ({
    ...config,
    installedAt: config.installedAt || installedAt,
    settings: patchSettings(config.settings, settings),
  }));
  await k.engineIs("ok");
  if (service) {
    await k.commands.saveEngines([DEFAULT_ENGINE, SERVICE].map((url) => ({ url, username: "" })));
    await k.serviceIs("ok");
  }
  k.restart();
  if (connected) await k.commands.connectMemory(LOGIN);
  return k;
}
