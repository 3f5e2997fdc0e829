// Browsers and pages that last for one test, so that no test sees another's state.

import { describe, onTestFinished } from "vitest";
import { BROWSERS } from "../../scripts/tools.ts";
import { launch } from "../rig/browser.ts";
import { until } from "../rig/process.ts";
import { tagsFor } from "../tags.ts";

/** `npm test` runs in Firefox only those of the tests that are tagged `BOTH_BROWSERS`. */
export function inEachBrowser(title, defineTests) {
  for (const name of BROWSERS) describe(`${title}, in ${name}`, tagsFor(name), () => defineTests(name));
}

const CLOSE_SETTINGS = `chrome.runtime.getContexts({ contextTypes: ["TAB"] }).then((tabs) => {
  const settings = tabs.find((tab) => tab.documentUrl?.endsWith("options.html"));
  return settings && chrome.tabs.remove(settings.tabId).then(() => true);
})`;

/** Closes the settings that a first run opens. They would come to the front at any moment, and redraw at every write. */
export async function launchPastFirstRun(name, options = {}) {
  const ext = await launch(name, options);
  if (!options.profile) await until("the first-run page", () => ext.blank.evaluate(CLOSE_SETTINGS));
  return ext;
}

export async function launchForTest(name, options) {
  const ext = await launchPastFirstRun(name, options);
  onTestFinished(() => ext.close());
  return ext;
}

/** For tests that share a browser and only read its sessions. The page remembers no choice of an earlier test. */
export async function openForTest(ext, path, viewport) {
  await ext.blank.evaluate("localStorage.clear()");
  const page = await ext.open(path, viewport);
  onTestFinished(() => (page.isClosed() ? undefined : page.close()));
  return page;
}
