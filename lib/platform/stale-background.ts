// If an unpacked extension's files are replaced without pressing Reload, Chromium shows the new pages but keeps running
// the old background, even after a restart. That background would write rows of its old format into a migrated
// database.
import { browser } from "wxt/browser";

const QUESTION = "which format?";
/** A background that was installed a moment ago may not be listening yet. */
const TRIES = { count: 12, everyMs: 250 };
/** Reloading closes the page, so it waits long enough for the user to read why. */
const RELOAD_DELAY_MS = 3000;

/** Call before the background's first `await`. */
export function answerWithFormat(format: number): void {
  browser.runtime.onMessage.addListener((message, _, reply) => {
    if (message === QUESTION) reply(format);
  });
}

/** Resolves if the background writes this format. Otherwise it calls `announceReload`, rejects, and reloads the extension. */
export async function requireBackgroundOf(format: number, announceReload: () => void): Promise<void> {
  for (let tried = 0; tried < TRIES.count; tried++) {
    // The background of format 1 has no listener, which makes the call reject.
    if ((await browser.runtime.sendMessage(QUESTION).catch(() => undefined)) === format) return;
    await new Promise((resolve) => setTimeout(resolve, TRIES.everyMs));
  }
  announceReload();
  setTimeout(() => browser.runtime.reload(), RELOAD_DELAY_MS);
  throw new Error("The background is that of an earlier release.");
}
