// Loads an unpacked extension into Chromium. If it is loaded again while its background is starting, Chromium sometimes
// never starts the new background, and only another load helps.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "puppeteer-core";
import { until } from "./process.ts";

const START_MS = 15_000;
const ACTIVATED = "navigator.serviceWorker.getRegistration().then((found) => found?.active?.state === 'activated')";

async function backgroundStarts(browser: Browser, id: string): Promise<boolean> {
  const page = await browser.newPage();
  const activated = (): Promise<unknown> =>
    page
      .goto(`chrome-extension://${id}/icon/16.png`)
      .then(() => page.evaluate(ACTIVATED))
      .catch(() => false);
  const started = await until("the background", activated, START_MS).catch(() => false);
  await page.close();
  return Boolean(started);
}

/** Loads or reloads it in a running browser, and resolves with its id once its background runs. */
export const installInChromium = (browser: Browser, folder: string): Promise<string> =>
  until("Chromium to start the extension's background", async () => {
    const id = await browser.installExtension(folder);
    return (await backgroundStarts(browser, id)) && id;
  });

/** Chromium's numbers for an extension's `location` and `creation_flags`. */
const UNPACKED = 4;
const INSTALLED_BY_DEBUGGER = 1 << 15;

/** After `runtime.reload()`, a profile keeps the extension, and `--load-extension` would load it a second time. */
export function loadsByItself(profile: string, id: string): boolean {
  const file = join(profile, "Default/Preferences");
  const entry = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).extensions?.settings?.[id] : undefined;
  return entry?.location === UNPACKED && !(entry.creation_flags & INSTALLED_BY_DEBUGGER);
}
