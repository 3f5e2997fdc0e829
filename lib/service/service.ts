// Starts the loops that record and deliver, and tells each when another has left it work.

import { retentionStep } from "../data/prune";
import { auditStep } from "../delivery/auditor";
import type { DeliveryContext } from "../delivery/context";
import { createDrain } from "../delivery/drain";
import { pollExtractions } from "../delivery/extraction";
import { flush, flushAll } from "../delivery/flush";
import { checkMemoryHealth } from "../delivery/memory-health";
import { createOtherWriterCheck } from "../delivery/other-writers";
import { createPlanner } from "../delivery/plan";
import { createServerLock } from "../delivery/server-lock";
import { vaultStep } from "../delivery/vault";
import type { JobContext } from "../jobs/context";
import { createFaultWatch } from "../jobs/fault-watch";
import { NEVER, startLoop } from "../jobs/loop";
import { recordOriginsStep } from "../memories/origins";
import { createRecallPoller, findEarlierRecalls } from "../memories/recalls";
import { refreshStep } from "../memories/refresh";
import { createCompanionRecorder } from "../recording/companion";
import { type RecordingContext, workingEngine } from "../recording/context";
import { createEngineSet } from "../recording/engine-set";
import { createHistoryImporter } from "../recording/history";
import { settleInterrupted } from "../recording/interrupt";
import { createReadQueue } from "../recording/read-queue";
import { DEPTH, readWhole } from "../recording/read-session";
import { lookForUnpaired } from "../recording/unpaired";
import { createIndexer } from "../search/indexer";
import { isStorageError, onWrite } from "../store/core/database";
import { changeConfig, readConfig } from "../store/core/meta";
import { retryNow } from "../store/delivery/outbox";
import { adjustForClockSetBack, CLOCK_TOLERANCE_MS, hasTimesInFuture } from "../store/edit/clock-set-back";
import { updateAllStates } from "../store/edit/edit";
import { reclassifyNext } from "../store/migrations/format-6/reclassify";
import type { SessionId } from "../transcript/ids";
import { removalCheckStep } from "../withdrawal/removal-check";
import { createWithdrawalRunner } from "../withdrawal/runner";
import { checkRules } from "./change-settings";
import { memoryEditCommands } from "./commands/memories";
import { memoryServerCommands } from "./commands/memory-server";
import { sessionCommands } from "./commands/sessions";
import { settingsCommands } from "./commands/settings";
import type { Commands } from "./commands/types";
import type { Host } from "./host";
import { createLogger } from "./logger";
import { createMaskerSource } from "./masking";
import { createPairingRenewer } from "./pairing";
import { createBadgeUpdater } from "./show-alerts";
import { createStorageWatch } from "./storage-watch";

export interface Service {
  firstRun: boolean;
  commands: Commands;
  tabsClosed(ids: SessionId[]): Promise<void>;
  browserStarted(): Promise<void>;
  /** Looks at all waiting work again. */
  wake(): void;
  report(error: unknown): void;
}

const READ_LANES = 3;
const LOOK_MS = 2000;

export async function startService(host: Host, signal: AbortSignal): Promise<Service> {
  const { db } = host;
  let [latest, setBack] = [0, false];
  let onSetBack = (): void => {};
  function now(): number {
    const [before, time] = [latest, host.now()];
    latest = time;
    if (time < before - CLOCK_TOLERANCE_MS) onSetBack();
    return time;
  }
  const settings = async () => (await readConfig(db)).settings;
  const ctx: RecordingContext & DeliveryContext = {
    ...host,
    now,
    masker: createMaskerSource(host),
    readWhole: (id) => readWhole(ctx, id),
    log(entries) {
      const list = [entries].flat();
      logger.add(list);
      if (list.length > 0) writeLog();
    },
    async clientsOf(url) {
      const [{ engines, delays }, { passwords }] = await Promise.all([settings(), host.readSecrets()]);
      const address = engines.find((engine) => engine.url === url);
      if (!address) return [];
      return host.connectEngines({ ...address, password: passwords[url] ?? "", timeoutMs: delays.requestMs, signal });
    },
    async destination(connection) {
      const { memoryKey } = await host.readSecrets();
      const config = await readConfig(db);
      // The user may just have entered the key of another server.
      const key = config.connection?.url === connection.url ? memoryKey : "";
      return host.connectMemory({ ...connection, key, timeoutMs: config.settings.delays.requestMs });
    },
  };

  const storage = createStorageWatch(ctx, host, {
    onChange: () => all([badge, watchStorage])(),
    // What a stream said of itself meanwhile was not stored, so each is opened anew.
    onBack: () => applySettings(true).finally(wake),
  });
  const { report } = storage;

  const watched = createFaultWatch(db);
  const loop = (step: () => Promise<number>, spacingMs = 0, until = signal): (() => void) =>
    startLoop(watched(step, until), { now, signal: until, onError: report, spacingMs });
  const all = (pokes: (() => void)[]) => (): void => {
    for (const poke of pokes) poke();
  };
  const lanes = (step: () => Promise<number>): (() => void) =>
    all(Array.from({ length: READ_LANES }, () => loop(step, 100)));

  const logger = createLogger({ ...ctx, db: host.relaxedDb });
  const writeLog = loop(() => logger.write(), 50);
  const badge = loop(
    createBadgeUpdater(ctx, host, () => storage.problem() !== undefined),
    500,
  );
  onWrite(db, ["meta", "engines", "sessions", "outbox", "links", "commits", "memories"], badge, signal);
  const watchStorage = loop(storage.step);
  const firstRun = (await readConfig(db)).installedAt === 0;
  if (firstRun) await changeConfig(db, (config) => ({ ...config, installedAt: now() }));
  await checkRules(ctx);
  if (await hasTimesInFuture(db, now())) await adjustForClockSetBack(db, now());

  const readQueue = createReadQueue(ctx, () => all([plan, askForRecalls])());
  const read = lanes(() => readQueue.step());
  const requests = {
    request(id: SessionId, depth: number): void {
      readQueue.request(id, depth);
      read();
    },
  };
  const turns = createServerLock(ctx);
  const drainStep = createDrain(ctx, turns, (pass) =>
    all(pass.outcome === "failed" ? [check, vault] : [extract, plan, vault, withdraw])(),
  );
  const drain = all([loop(() => drainStep("oldest")), loop(() => drainStep("newest"))]);
  const planStep = createPlanner(ctx, (id) => requests.request(id, DEPTH.tail), drain);
  // A message that will never finish is settled first, or it would hold up the ones behind it.
  const plan = loop(async () => Math.min(await settleInterrupted(ctx), await planStep()), 200);
  const extract = loop(() => pollExtractions(ctx).finally(trace), 2000);
  const trace = loop(() => recordOriginsStep(ctx).finally(refresh), 500);
  const refresh = loop(() => refreshStep(ctx), 500);
  const withdrawStep = createWithdrawalRunner(ctx, turns);
  // The drain gives the turn up once nothing is due.
  const withdraw = loop(() => withdrawStep().finally(all([plan, drain, vault, checkRemovals, badge])), 200);
  const askForRecalls = loop(
    createRecallPoller(ctx, (url) => workingEngine(ctx, url)),
    1000,
  );
  loop(() => findEarlierRecalls(ctx));
  loop(async () => {
    if ((await readConfig(db)).reclassifiedTo === undefined) return NEVER;
    if (!(await ctx.keepAwake(() => reclassifyNext(host.relaxedDb, now())))) plan();
    return 0;
  });
  const watchWriters = loop(createOtherWriterCheck(ctx), 500);
  const checkRemovals = loop(() => removalCheckStep(ctx), 500);
  const audit = loop(() => auditStep(ctx).finally(all([plan, drain, extract])));
  const vault = loop(() => vaultStep(ctx).finally(drain), 2000);
  const check = loop(() =>
    checkMemoryHealth(ctx, async () => {
      await retryNow(db);
      all([drain, extract, audit, vault, withdraw, watchWriters, checkRemovals])();
    }),
  );
  const prune = loop(() => retentionStep(ctx));
  const history = lanes(createHistoryImporter({ ...ctx, db: host.relaxedDb }));
  const index = loop(createIndexer(host.relaxedDb, now, ctx.keepAwake), 1000);
  onWrite(db, ["stale"], index, signal);
  const engines = createEngineSet(
    ctx,
    { loop, readQueue: requests, report, onNews: all([read, plan, askForRecalls]) },
    signal,
  );
  const look = loop(() =>
    lookForUnpaired(ctx, (url) => host.connectEngines({ url, username: "", password: "", timeoutMs: LOOK_MS, signal })),
  );
  const renew = loop(createPairingRenewer(ctx, host), 1000);
  onWrite(db, ["engines"], renew, signal);
  // The cursor is lost with whatever a power cut undoes, and the file can be read again.
  const follow: () => void = host.companion
    ? loop(
        createCompanionRecorder(
          { ...ctx, db: host.relaxedDb },
          host.companion,
          { wake: () => follow(), onNews: plan },
          signal,
        ),
      )
    : () => {};
  const wake = all([
    read,
    plan,
    drain,
    extract,
    audit,
    vault,
    withdraw,
    watchWriters,
    checkRemovals,
    check,
    history,
    prune,
    look,
    index,
    follow,
  ]);
  const followClock = loop(async () => {
    if (!setBack) return NEVER;
    await adjustForClockSetBack(db, now()).finally(wake);
    setBack = false;
    return NEVER;
  });
  onSetBack = () => {
    setBack = true;
    followClock();
  };

  const applySettings = async (restart: boolean): Promise<void> => {
    await engines.update(restart);
    await updateAllStates(db, now());
  };
  await engines.update(false);
  // A change of settings may have been cut short.
  updateAllStates(db, now()).then(plan, report);

  return {
    commands: wakingAfter(
      {
        ...settingsCommands(ctx, host, applySettings, engines.reconnectNow),
        ...memoryServerCommands(ctx, host),
        ...sessionCommands(ctx),
        ...memoryEditCommands(ctx),
      },
      ctx,
      wake,
      report,
    ),
    firstRun,
    report,
    wake: all([wake, engines.reconnectNow]),
    tabsClosed: (ids) => flush(ctx, ids, "tab closed").finally(plan),
    browserStarted: () => flushAll(ctx, "start-up").finally(plan),
  };
}

/** Any command may leave work for the loops. */
function wakingAfter(
  commands: Commands,
  ctx: JobContext,
  wake: () => void,
  report: (error: unknown) => void,
): Commands {
  function noteFailure(error: unknown): never {
    if (isStorageError(error)) report(error);
    throw error;
  }
  return new Proxy(commands, {
    get(target, name) {
      const command: unknown = Reflect.get(target, name);
      return typeof command === "function"
        ? (...args: unknown[]) =>
            ctx
              .keepAwake(async () => command(...args))
              .catch(noteFailure)
              .finally(wake)
        : command;
    },
  });
}
