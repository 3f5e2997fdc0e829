import { homedir } from "node:os";
import { join } from "node:path";
import { Browser, detectBrowserPlatform, getInstalledBrowsers, install, resolveBuildId } from "@puppeteer/browsers";
import type { BrowserName } from "../../scripts/tools.ts";
import { CACHE, isExecutable, onPath } from "./process.ts";
import { aptInstall, ROOT_ON_DEBIAN } from "./system-packages.ts";

const programFiles = process.env.PROGRAMFILES ?? "C:\\Program Files";
const applications = (app: string, bin: string): string[] =>
  ["/Applications", join(homedir(), "Applications")].map((dir) => join(dir, `${app}.app/Contents/MacOS`, bin));

const KNOWN = {
  chromium: {
    setting: "KEPTLOG_CHROMIUM",
    names: ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
    places: [
      ...applications("Chromium", "Chromium"),
      ...applications("Google Chrome", "Google Chrome"),
      "/opt/google/chrome/chrome",
      join(programFiles, "Google/Chrome/Application/chrome.exe"),
    ],
    debian: "chromium",
    download: { browser: Browser.CHROME, tag: "stable" },
  },
  firefox: {
    setting: "KEPTLOG_FIREFOX",
    names: ["firefox-esr", "firefox"],
    places: [
      ...applications("Firefox", "firefox"),
      "/opt/firefox/firefox",
      join(programFiles, "Mozilla Firefox/firefox.exe"),
    ],
    debian: "firefox-esr",
    download: { browser: Browser.FIREFOX, tag: "esr" },
  },
};

export function findBrowser(name: BrowserName): string | undefined {
  const { setting, names, places } = KNOWN[name];
  const chosen = process.env[setting];
  if (chosen && !isExecutable(chosen)) throw new Error(`${setting} is ${chosen}, which is not a program.`);
  return chosen ?? names.map(onPath).find(Boolean) ?? places.find(isExecutable);
}

/** Finds the browser, or installs it. */
export async function ensureBrowser(name: BrowserName): Promise<string> {
  const { debian, download, setting } = KNOWN[name];
  if (!findBrowser(name) && ROOT_ON_DEBIAN) aptInstall(debian, "fonts-dejavu-core");
  const found = findBrowser(name);
  if (found) return found;
  const cacheDir = join(CACHE, "browsers");
  const cached = (await getInstalledBrowsers({ cacheDir })).find(({ browser }) => browser === download.browser);
  if (cached) return cached.executablePath;
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error(`Install ${name}, or set ${setting} to its program.`);
  console.log(`Downloading ${name} into ${cacheDir}…`);
  const buildId = await resolveBuildId(download.browser, platform, download.tag);
  return (await install({ browser: download.browser, buildId, cacheDir })).executablePath;
}
