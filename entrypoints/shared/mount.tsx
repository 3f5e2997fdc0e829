import { signal } from "@preact/signals";
import { type ComponentChild, render } from "preact";
import { browser } from "wxt/browser";
import { ErrorBoundary } from "../../components/ui/error-boundary";
import { type UpgradeStep, Upgrading } from "../../components/ui/upgrading";
import { backgroundCommands } from "../../lib/platform/command-port";
import { storedSecretValues, watchStorageProblem } from "../../lib/platform/extension-storage";
import { isTemporary } from "../../lib/platform/install";
import { allowCompanion, restartExtension } from "../../lib/platform/native-messaging";
import { allowWithoutWindow, runsWithoutWindow } from "../../lib/platform/no-window";
import { mayNotify, requestNotifications } from "../../lib/platform/notifications";
import { requestAccess } from "../../lib/platform/permissions";
import { requireBackgroundOf } from "../../lib/platform/stale-background";
import { sessionInCurrentTab } from "../../lib/platform/tabs";
import { DATABASE_FORMAT } from "../../lib/store/migrations/versions";
import { openDatabase, openSoon } from "../../lib/store/open";
import { type App, AppContext } from "../../lib/view/app";

/** Loading side panels and waking the background would slow the first view by a quarter, so both wait this long. */
const OPENING_MS = 200;

export function mount(page: ComponentChild): void {
  const upgrade = signal<UpgradeStep>();
  const app: App = {
    db: openDatabase(undefined, {
      beforeUpgrade: () => requireBackgroundOf(DATABASE_FORMAT, () => (upgrade.value = "restart")),
      onUpgrade: (share) => (upgrade.value = share),
    }),
    commands: backgroundCommands,
    version: browser.runtime.getManifest().version,
    extensionId: browser.runtime.id,
    storageProblem: signal(),
    opening: signal(true),
    requestAccess,
    requestNotifications,
    mayNotify,
    allowCompanion,
    runsWithoutWindow,
    allowWithoutWindow,
    restart: restartExtension,
    sessionInCurrentTab,
    storedSecretValues,
    isTemporary,
    startFilesWorker: () => new Worker(new URL("./files-worker.ts", import.meta.url), { type: "module" }),
  };

  openSoon(app.db);
  watchStorageProblem((problem) => {
    app.storageProblem.value = problem;
  });
  render(
    <AppContext.Provider value={app}>
      <ErrorBoundary>
        <Upgrading step={upgrade}>{page}</Upgrading>
      </ErrorBoundary>
    </AppContext.Provider>,
    document.body,
  );
  setTimeout(() => {
    app.opening.value = false;
    // The statuses that a suspended background last stored may be out of date.
    app.commands.wake().catch(console.error);
    // Firefox may evict storage that is not marked persistent, and only a page can request that.
    void navigator.storage.persist();
  }, OPENING_MS);
}
