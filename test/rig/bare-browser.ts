// A browser with the extension and no debugger. An attached debugger keeps the background alive, which would hide the
// faults that these tests look for.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BrowserName, FIREFOX_ID } from "../../scripts/tools.ts";
import { type BrowserOptions, buildFolder, chromiumArgs, firefoxPrefs } from "./browser.ts";
import { ensureBrowser } from "./find-browser.ts";
import { type Service, scratch, startService } from "./process.ts";

const QUIET_FIREFOX = {
  "xpinstall.signatures.required": false,
  "extensions.autoDisableScopes": 0,
  "browser.shell.checkDefaultBrowser": false,
  "browser.aboutwelcome.enabled": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "extensions.update.enabled": false,
  // Everything but loopback goes to a proxy that is not there.
  "network.proxy.type": 1,
  ...Object.fromEntries(
    ["http", "ssl"].flatMap((kind) => [
      [`network.proxy.${kind}`, "127.0.0.1"],
      [`network.proxy.${kind}_port`, 2],
    ]),
  ),
};

/** Firefox must be one that takes unsigned add-ons, such as ESR. */
export async function launchBare(name: BrowserName, options: BrowserOptions): Promise<Service> {
  const profile = scratch(name);
  const env = { PATH: process.env.PATH, HOME: profile };
  const bin = await ensureBrowser(name);
  if (name === "chromium")
    return startService(
      bin,
      ["--headless", `--user-data-dir=${profile}`, ...chromiumArgs(options), "about:blank"],
      profile,
      env,
    );
  mkdirSync(join(profile, "extensions"));
  cpSync(buildFolder(name), join(profile, "extensions", FIREFOX_ID), { recursive: true });
  const prefs = Object.entries({ ...firefoxPrefs(options), ...QUIET_FIREFOX });
  writeFileSync(
    join(profile, "user.js"),
    prefs.map(([key, value]) => `user_pref("${key}", ${JSON.stringify(value)});\n`).join(""),
  );
  return startService(bin, ["--headless", "--no-remote", "--profile", profile, "about:blank"], profile, env);
}
