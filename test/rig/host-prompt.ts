// Answers the browser's own question whether an extension may reach a host.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import type { BrowserName } from "../../scripts/tools.ts";
import type { Extension } from "./browser.ts";
import { inFirefoxChrome } from "./firefox-chrome.ts";
import { onPath, scratch, startService, until } from "./process.ts";
import { aptInstall, ROOT_ON_DEBIAN } from "./system-packages.ts";

export interface HostPrompt {
  /** To launch the browser on. */
  display?: string;
  /** Waits for the prompt, and answers it. */
  answer(ext: Extension, page: Page, choice: "allow" | "deny"): Promise<unknown>;
  stop(): Promise<void>;
}

const inFirefox: HostPrompt = {
  answer({ browser }, _, choice) {
    const script = `(() => {
      const shown = PopupNotifications.panel.state === "open" && PopupNotifications.panel.firstElementChild;
      if (shown) shown.${choice === "allow" ? "button" : "secondaryButton"}.click();
      return !!shown;
    })()`;
    return until("the browser's prompt", () => inFirefoxChrome(browser, script));
  },
  stop: async () => {},
};

/** A new dialog ignores input for a moment. */
const KEY_MS = 1000;
const X_PROGRAMS = ["Xvfb", "xdotool"];

/** No protocol reaches Chromium's dialogs, so it draws on a virtual screen and gets real keys. */
export function ensureScreen(): void {
  if (ROOT_ON_DEBIAN && !X_PROGRAMS.every(onPath)) aptInstall("xvfb", "xdotool");
  if (!X_PROGRAMS.every(onPath)) throw new Error(`Install ${X_PROGRAMS.join(" and ")}, to answer Chromium's prompt.`);
}

async function inChromium(): Promise<HostPrompt> {
  ensureScreen();
  const { PATH } = process.env;
  const screen = startService("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], scratch("screen"), { PATH });
  const display = `:${await until("the screen", () => screen.output().match(/^\d+$/m)?.[0])}`;
  const xdotool = (...args: string[]): string =>
    String(execFileSync("xdotool", args, { env: { PATH, DISPLAY: display } }));
  return {
    display,
    async answer(_, page, choice) {
      const hasFocus = (): Promise<boolean> => page.evaluate(() => document.hasFocus());
      // With no window manager, keys go to the window under the pointer.
      xdotool("mousemove", "600", "500");
      await until("the browser's prompt", async () => !(await hasFocus()));
      await sleep(KEY_MS);
      if (choice === "allow") xdotool("key", "Tab");
      await until("the prompt to close", () => {
        xdotool("key", "space");
        return sleep(KEY_MS).then(hasFocus);
      });
    },
    stop: () => screen.stop(),
  };
}

export const hostPrompt = async (name: BrowserName): Promise<HostPrompt> =>
  name === "firefox" ? inFirefox : inChromium();
