// One browser's Keptlog: the real background on a disk that can fill, with a clock that can jump, and what its user has asked for.

import { IDBFactory, IDBKeyRange } from "fake-indexeddb";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { startService } from "../../lib/service/service.ts";
import { connectEngines } from "../../lib/sources/registry.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { openDatabase } from "../../lib/store/open.ts";
import { createLocks } from "../fakes/locks.ts";
import { allMessages } from "../fakes/stored.ts";
import { EPOCH } from "./agent.ts";

const never = () => new Promise(() => {});
const full = () => new DOMException("The disk is full", "QuotaExceededError");
let made = 0;

/**
 * The privacy rules that the checks enforce. A rule is added after its command ends, and removed before the command
 * that lifts it begins.
 */
const noRules = () => ({
  paused: false,
  masksTickets: false,
  /** As `[project, the rule as typed]`. */
  localProjects: [],
  chosen: undefined,
  keptLocal: new Set(),
  letGo: new Set(),
  /** The ids of deleted messages. */
  deleted: new Set(),
  beforeConnecting: new Set(),
});

export function createInstall(world, name, hasCompanion = true) {
  const { time, random, agent } = world;
  const factory = new IDBFactory();
  const database = `keptlog ${++made}`;
  let secrets = { memoryKey: "", passwords: {} };
  let life;

  const install = {
    name,
    hasCompanion,
    rules: noRules(),
    /** Past user actions that can explain why a message is local, even if they were undone later. */
    history: { keptLocal: new Set(), restored: false, deleted: new Set() },
    /** Says which messages a restore must not have left as history. */
    isOwed: () => false,
    skew: 0,
    /** Counts down with each request to a memory server. */
    killAtRequest: 0,
    fullUntil: 0,
    failedWriteAt: undefined,
    storageProblem: undefined,
    service: undefined,
    /** The database, opened as a page opens it. */
    page: openDatabase(database, { indexedDB: factory, IDBKeyRange }),
    key: () => secrets.memoryKey,
    now: () => EPOCH + time.now() + install.skew,
    /** The simulation's ids of the messages that this install has stored. */
    recordedIds: async (wanted = () => true) =>
      (await allMessages(install.page)).filter(wanted).flatMap((own) => agent.saidAs(own)?.id ?? []),
    isFull: () => install.fullUntil > time.now(),

    start() {
      const stop = new AbortController();
      const db = openOnDisk(stop.signal);
      life = { stop, db };
      startService(hostFor(db, stop.signal), stop.signal).then(
        (service) => stop.signal.aborted || (install.service = service),
        // The browser's alarm tries again.
        () => stop.signal.aborted || install.kill(30_000),
      );
    },
    /** Kills the background, and restarts it after `backInMs` if that is given. */
    kill(backInMs) {
      if (!life) return;
      life.stop.abort();
      [life, install.service] = [undefined, undefined];
      if (backInMs !== undefined) time.sleep(backInMs).then(() => install.removed || life || install.start());
    },
    /** As Chromium does when a write to its disk fails. */
    loseConnection: () => life?.db.close({ disableAutoOpen: false }),
    /** Runs a command. Resolves with `{value}` if it succeeded. */
    command: (command, ...args) =>
      install.service ? time.until(install.service.commands[command](...args)) : undefined,
  };

  function openOnDisk(signal) {
    const indexedDB = {
      cmp: (a, b) => factory.cmp(a, b),
      open(...args) {
        if (install.isFull()) throw full();
        return factory.open(...args);
      },
    };
    const db = openDatabase(database, { indexedDB, IDBKeyRange });
    const onDisk = (table) => ({
      ...table,
      mutate(request) {
        if (signal.aborted) throw new Error("The background is dead");
        if (!install.isFull()) return table.mutate(request);
        install.failedWriteAt ??= time.now();
        throw full();
      },
    });
    return db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (table) => onDisk(core.table(table)) }) });
  }

  function hostFor(db, signal) {
    const whileAlive = (fetch) => async (url, init) => {
      if (signal.aborted) return never();
      const reply = fetch(url, init);
      await reply.catch(() => {});
      return signal.aborted ? never() : reply;
    };
    const toEngine = whileAlive(async (url, init) => {
      await time.sleep(1 + random.below(10));
      if (agent.downUntil > time.now() || !url.includes(":4096")) throw new TypeError("Failed to fetch");
      agent.engine.requests.length = 0;
      return agent.engine.fetch(url, init);
    });
    install.companion = agent.home.companion(
      () => install.hasCompanion,
      (run) => time.sleep(1 + random.below(10)).then(() => signal.aborted || run()),
    );
    const toMemory = whileAlive((url, init) => world.request(install, url, init));
    return {
      db,
      relaxedDb: db,
      now: install.now,
      elapsed: time.now,
      random,
      hasHostPermission: async () => true,
      lock: createLocks(),
      keepAwake: (work) => work(),
      connectEngines: (access) => connectEngines({ ...access, fetch: toEngine }),
      connectMemory: (access) => MEMORY_SERVER.connect({ ...access, fetch: toMemory }),
      readSecrets: async () => secrets,
      writeSecrets: async (next) => void (signal.aborted || (secrets = next)),
      companion: install.companion,
      showBadge: async () => {},
      showNotifications: async () => {},
      showStorageProblem: (problem) => void (signal.aborted || (install.storageProblem = problem ?? undefined)),
    };
  }

  // Compression runs on other threads, which the simulated clock cannot wait for.
  void changeConfig(install.page, (config) => ({
    ...config,
    settings: { ...config.settings, backUpAutomatically: false, answersAgents: true },
  }));
  install.start();
  return install;
}
