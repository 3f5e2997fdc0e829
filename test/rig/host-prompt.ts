// Answers the browser's permission prompt.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import type { BrowserName } from "../../scripts/tools.ts";
import type { Extension } from "./browser.ts";
import { inFirefoxChrome } from "./firefox-chrome.ts";
import { onPath, scratch, startService, until } from "./process.ts";
import { aptInstall, ROOT_ON_DEBIAN } from "./system-packages.ts";

export interface HostPrompt {
  /** The X display to launch the browser on. */
  display?: string;
  /** Answers the prompt that `ask` raises. `ask` may be called more than once. */
  answer(ext: Extension, page: Page, choice: "allow" | "deny", ask: () => Promise<unknown>): Promise<unknown>;
  stop(): Promise<void>;
}

const inFirefox: HostPrompt = {
  async answer({ browser }, _, choice, ask) {
    await ask();
    const script = `(() => {
      const shown = PopupNotifications.panel.state === "open" && PopupNotifications.panel.firstElementChild;
      if (shown) shown.${choice === "allow" ? "button" : "secondaryButton"}.click();
      return !!shown;
    })()`;
    return until("the browser's prompt", () => inFirefoxChrome(browser, script));
  },
  stop: async () => {},
};

/** A new dialog ignores input, and keeps its Allow button disabled, for half a second or more. */
const KEY_INTERVAL_MS = 800;
const X_PROGRAMS = ["Xvfb", "xdotool"];

/** No protocol reaches Chromium's dialogs, so it draws on a virtual screen and gets real keys. */
export function ensureScreen(): void {
  if (ROOT_ON_DEBIAN && !X_PROGRAMS.every(onPath)) aptInstall("xvfb", "xdotool");
  if (!X_PROGRAMS.every(onPath)) throw new Error(`Install ${X_PROGRAMS.join(" and ")}, to answer Chromium's prompt.`);
}

export async function startScreen(): Promise<{
  display: string;
  xdotool(...args: string[]): string;
  stop(): Promise<void>;
}> {
  ensureScreen();
  const { PATH } = process.env;
  const screen = startService("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset"], scratch("screen"), { PATH });
  const display = `:${await until("the screen", () => screen.output().match(/^\d+$/m)?.[0])}`;
  const xdotool = (...args: string[]): string =>
    String(execFileSync("xdotool", args, { env: { PATH, DISPLAY: display } }));
  // With no window manager, keys go to the window under the pointer.
  xdotool("mousemove", "600", "500");
  return { display, xdotool, stop: () => screen.stop() };
}

async function inChromium(): Promise<HostPrompt> {
  const { display, xdotool, stop } = await startScreen();

  /** The dialog opens with the focus on Deny. */
  async function pressKeys(page: Page, choice: "allow" | "deny"): Promise<void> {
    const hasFocus = (): Promise<boolean> => page.evaluate(() => document.hasFocus());
    await until("the browser's prompt", async () => !(await hasFocus()));
    // A space that comes after the dialog has closed must not press the page's button, which would undo the answer.
    await page.evaluate("document.activeElement.blur()");
    await sleep(KEY_INTERVAL_MS);
    if (choice === "allow") xdotool("key", "Tab");
    await until("the prompt to close", () => {
      xdotool("key", "space");
      return until("the focus", hasFocus, KEY_INTERVAL_MS).catch(() => false);
    });
  }

  return {
    display,
    // There is no signal for when Allow is enabled, and a Tab before then leaves the focus on Deny. So ask again after
    // a denial.
    async answer(_, page, choice, ask) {
      const granted = (): Promise<unknown> => page.evaluate("chrome.permissions.getAll().then(JSON.stringify)");
      const before = await granted();
      await until("the permission", async () => {
        await ask();
        await pressKeys(page, choice);
        return choice === "deny" || until("it", async () => (await granted()) !== before, 5000).catch(() => false);
      });
    },
    stop,
  };
}

export const hostPrompt = async (name: BrowserName): Promise<HostPrompt> =>
  name === "firefox" ? inFirefox : inChromium();
