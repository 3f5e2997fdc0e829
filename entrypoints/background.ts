import { browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { errorMessage } from "../lib/connection/failure";
import { MEMORY_SERVER } from "../lib/destinations/registry";
import { showBadge } from "../lib/platform/badge";
import { serveCommands } from "../lib/platform/command-port";
import { createSecretStore, oncePerBrowserRun, showStorageProblem } from "../lib/platform/extension-storage";
import { browserName } from "../lib/platform/install";
import {
  connectNative,
  createCompanionPermitted,
  mayConnectNative,
  reopenSettings,
} from "../lib/platform/native-messaging";
import { openNotificationsOnClick, showNotifications } from "../lib/platform/notifications";
import { createHostPermissionCheck } from "../lib/platform/permissions";
import { sweepScratchFiles } from "../lib/platform/scratch-files";
import { answerWithFormat } from "../lib/platform/stale-background";
import { createKeepAwake, onAlarm } from "../lib/platform/stay-awake";
import { watchTabs } from "../lib/platform/tabs";
import type { Host } from "../lib/service/host";
import { type Service, startService } from "../lib/service/service";
import { HOST_NAME } from "../lib/sources/jsonl/companion-protocol";
import { connectEngines } from "../lib/sources/registry";
import { STORAGE_BADGE } from "../lib/status/badge";
import { DATABASE_FORMAT } from "../lib/store/migrations/versions";
import { openDatabase } from "../lib/store/open";

// Every listener is added before the first `await`, or the event that woke the background is lost.
export default defineBackground(() => {
  const request = (url: string, init: RequestInit): Promise<Response> => fetch(url, init);
  const host: Omit<Host, "db" | "relaxedDb"> = {
    now: Date.now,
    elapsed: () => performance.now(),
    random: Math.random,
    keepAwake: createKeepAwake(),
    hasHostPermission: createHostPermissionCheck(wake),
    lock: (name, work) => navigator.locks.request(`deliver ${name}`, work),
    connectEngines: (access) => connectEngines({ ...access, fetch: request }),
    connectMemory: (access) => MEMORY_SERVER.connect({ ...access, fetch: request }),
    companion: {
      browser: browserName(),
      origin: location.origin,
      version: browser.runtime.getManifest().version,
      permitted: createCompanionPermitted(wake),
      connector: () => (mayConnectNative() ? (listener) => connectNative(HOST_NAME, listener) : undefined),
    },
    showStorageProblem,
    showBadge,
    showNotifications,
    ...createSecretStore(),
  };

  let started: Promise<Service> | undefined;
  /** If the database does not open, the next event tries again. */
  function service(): Promise<Service> {
    if (started) return started;
    const failed = new AbortController();
    // A migration can take longer than the browser lets an idle background run.
    const db = openDatabase(undefined, { onUpgrade: () => void host.keepAwake(async () => {}) });
    const relaxedDb = openDatabase(undefined, { chromeTransactionDurability: "relaxed" });
    started = startService({ ...host, db, relaxedDb }, failed.signal).catch((error: unknown) => {
      failed.abort();
      started = undefined;
      showStorageProblem(errorMessage(error));
      void showBadge(STORAGE_BADGE);
      throw error;
    });
    return started;
  }
  function report(error: unknown): void {
    started?.then((running) => running.report(error), console.error);
  }
  function wake(): void {
    service().then((running) => running.wake(), console.error);
  }

  answerWithFormat(DATABASE_FORMAT);
  serveCommands(async () => (await service()).commands);
  watchTabs(async (ids) => (await service()).tabsClosed(ids), report);
  openNotificationsOnClick();
  onAlarm(wake);
  onAlarm(() => void sweepScratchFiles(Date.now()).catch(console.error));
  browser.runtime.onStartup.addListener(wake);
  browser.runtime.onInstalled.addListener(wake);
  service()
    .then(async (running) => {
      if (running.firstRun) await browser.runtime.openOptionsPage();
      await reopenSettings();
      await oncePerBrowserRun(() => running.browserStarted());
    })
    .catch(report);
});
