// Loading an unpacked extension into a running Chromium, or reloading it.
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

/**
 * Resolves with the extension's id once its background runs. When a reload meets the old background as that one
 * starts, a driven Chromium now and then never starts the new one, and only another reload helps.
 */
export const installInChromium = (browser: Browser, folder: string): Promise<string> =>
  until("Chromium to start the extension's background", async () => {
    const id = await browser.installExtension(folder);
    return (await backgroundStarts(browser, id)) && id;
  });
