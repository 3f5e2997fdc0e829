// Builds the background: its context, its jobs, and the commands that pages can send.

import { isStorageError } from "../connection/failure";
import { flush, flushAll } from "../delivery/flush";
import { NEVER } from "../jobs/loop";
import { callingAll, createScheduler } from "../jobs/scheduler";
import type { LogEntry } from "../log/codes";
import { changeConfig, readConfig } from "../store/core/meta";
import { adjustForClockSetBack, CLOCK_TOLERANCE_MS, hasTimesInFuture } from "../store/edit/clock-set-back";
import { updateNewestStates } from "../store/edit/update-states";
import type { SessionId } from "../transcript/ids";
import { createAutomaticBackup } from "./automatic-backup";
import { checkRules } from "./change-settings";
import { memoryEditCommands } from "./commands/memories";
import { memoryServerCommands } from "./commands/memory-server";
import { sessionCommands } from "./commands/sessions";
import { settingsCommands } from "./commands/settings";
import type { Commands } from "./commands/types";
import { createCompanionListener } from "./companion-listener";
import type { ServiceContext } from "./context";
import { createContext } from "./context";
import type { Host } from "./host";
import { startJobs } from "./jobs";
import { createLogger } from "./logger";
import { createBadgeUpdater } from "./show-alerts";
import { createStorageWatch } from "./storage-watch";
import { type AgentHandler, createAgentHandler } from "./terminal/agent-requests";
import { answerTerminal } from "./terminal/requests";

export interface Service {
  firstRun: boolean;
  commands: Commands;
  tabsClosed(ids: SessionId[]): Promise<void>;
  browserStarted(): Promise<void>;
  /** Makes every job look for work, and retries the engines that are down. */
  wake(): void;
  report(error: unknown): void;
}

/** Wraps every command so that it keeps the background alive, reports a storage error, and then wakes the jobs. */
function wakingAfter(commands: Commands, ctx: ServiceContext, wake: () => void): Commands {
  function reportAndRethrow(error: unknown): never {
    if (isStorageError(error)) ctx.report(error);
    throw error;
  }
  return new Proxy(commands, {
    get(target, name) {
      const command: unknown = Reflect.get(target, name);
      if (typeof command !== "function") return command;
      return (...args: unknown[]) =>
        ctx
          .keepAwake(async () => command(...args))
          .catch(reportAndRethrow)
          .finally(wake);
    },
  });
}

export async function startService(host: Host, signal: AbortSignal): Promise<Service> {
  const { db } = host;
  let latestTime = 0;
  let onClockSetBack = (): void => {};
  function now(): number {
    const previous = latestTime;
    latestTime = host.now();
    if (latestTime < previous - CLOCK_TOLERANCE_MS) onClockSetBack();
    return latestTime;
  }
  function log(entries: LogEntry | LogEntry[]): void {
    const list = [entries].flat();
    logger.add(list);
    if (list.length > 0) wakeLogger();
  }
  const ctx = createContext(host, { now, log, report: (error) => storage.report(error) }, signal);
  const start = createScheduler(db, { now, signal, onError: ctx.report });

  // These three start first, so that they can report a failure of anything below.
  const logger = createLogger({ ...ctx, db: host.relaxedDb });
  const wakeLogger = start({ step: () => logger.write(), spacingMs: 50 });
  const storage = createStorageWatch(ctx, host, {
    onChange: () => callingAll([wakeBadge, wakeStorageWatch])(),
    // The engines' statuses could not be stored meanwhile, so every stream is opened again.
    onBack: () => applySettings(true).finally(wakeAll),
  });
  const wakeStorageWatch = start({ step: storage.step });
  const wakeBadge = start({
    step: createBadgeUpdater(ctx, host, () => storage.problem() !== undefined),
    wakesOn: ["meta", "engines", "sessions", "outbox", "links", "commits", "memories"],
    spacingMs: 500,
  });

  const firstRun = (await readConfig(db)).installedAt === 0;
  if (firstRun) await changeConfig(db, (config) => ({ ...config, installedAt: now() }));
  await checkRules(ctx);
  if (await hasTimesInFuture(db, now())) await adjustForClockSetBack(db, now());

  const backup = createAutomaticBackup({ ...ctx, db: host.relaxedDb }, host, start);
  const { browser = "", origin = "", version = "" } = host.companion ?? {};
  const listener = createCompanionListener(ctx, browser, backup, start, (request) =>
    answerTerminal({ ctx, commands, origin, version, storageProblem: storage.problem, agents }, request),
  );
  const agents: AgentHandler = createAgentHandler(ctx, listener, signal);
  const jobs = startJobs(ctx, host, start, signal, listener);
  const [{ engines }, wakeAll] = [jobs, callingAll([jobs.wakeAll, backup.wake])];

  let [timesSetBack, timesAdjusted] = [0, 0];
  const wakeClockAdjuster = start({
    async step() {
      const times = timesSetBack;
      if (times > timesAdjusted) await adjustForClockSetBack(db, now()).finally(wakeAll);
      timesAdjusted = times;
      return NEVER;
    },
  });
  onClockSetBack = () => {
    timesSetBack++;
    wakeClockAdjuster();
  };

  async function applySettings(restart: boolean): Promise<void> {
    await engines.update(restart);
    await updateNewestStates(db, now());
  }
  const commands: Commands = wakingAfter(
    {
      ...settingsCommands(ctx, host, applySettings, engines.reconnectNow),
      ...memoryServerCommands(ctx, host),
      ...sessionCommands(ctx),
      ...memoryEditCommands(ctx),
      ...backup.commands,
      ...agents.commands,
    },
    ctx,
    wakeAll,
  );

  await engines.update(false);

  return {
    commands,
    firstRun,
    report: ctx.report,
    wake: callingAll([wakeAll, engines.reconnectNow]),
    tabsClosed: (ids) => flush(ctx, ids, "tab closed"),
    browserStarted: () => flushAll(ctx, "start-up"),
  };
}
