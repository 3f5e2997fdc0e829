// The browser that `npm start` and `npm run dev` open.
import { once } from "node:events";
import type { Extension } from "../test/rig/browser.ts";
import { findBrowser } from "../test/rig/find-browser.ts";
import type { BrowserName } from "./tools.ts";

export const WINDOW_FLAGS = { firefox: { type: "boolean" }, headless: { type: "boolean" } } as const;

export function chooseWindow(flags: { firefox?: boolean; headless?: boolean }): {
  name: BrowserName;
  visible: boolean;
} {
  const onlyFirefox = !findBrowser("chromium") && findBrowser("firefox");
  const hasDisplay = process.platform !== "linux" || !!(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  return { name: flags.firefox || onlyFirefox ? "firefox" : "chromium", visible: hasDisplay && !flags.headless };
}

export async function untilClosed({ browser }: Extension): Promise<void> {
  console.log("\nClose the browser, or press Ctrl+C, to stop.");
  const child = browser.process();
  if (child?.exitCode === null) await once(child, "exit");
}
