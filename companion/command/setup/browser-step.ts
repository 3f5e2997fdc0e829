// Words the step that a browser insists on: no program may add an extension for the user.

import { FIREFOX_ID } from "../../config";
import type { Folders } from "../../folders";
import type { Browser } from "./browsers";
import type { InstalledFiles } from "./install-files";

const namesOf = (browsers: Browser[]): string => [...new Set(browsers.map(({ name }) => name))].join(" or ");

/** The steps that make a browser use the files that have changed. */
export function updateSteps(browsers: Browser[], files: InstalledFiles, { firefoxPackage }: Folders): string[] {
  return browsers.flatMap(({ name, family, installs }) => {
    if (installs.some(({ folder = "" }) => files.updated.includes(folder)))
      return `In ${name}, open chrome://extensions, and press Reload on Keptlog. Its data is kept.`;
    if (family === "chromium" || installs.length === 0 || !files.isFirefoxPackageNew) return [];
    return installs.some(({ id }) => id === FIREFOX_ID)
      ? `In Firefox, open about:addons, choose Install Add-on From File, and pick this. Its data is kept.\n  ${firefoxPackage}`
      : "Firefox has a Keptlog that you signed. To update it, sign this version with the same id.";
  });
}

const inChromium = (names: string, folder: string): string =>
  `in ${names}, open chrome://extensions, turn on Developer mode, press Load unpacked, and choose:\n  ${folder}`;

const inFirefox = (file: string): string =>
  [
    "in Firefox ESR or Developer Edition, set xpinstall.signatures.required to false in about:config.",
    "Then open about:addons, choose Install Add-on From File, and pick:",
    `  ${file}`,
    "Other editions take only an add-on that you have signed, as the manual describes.",
  ].join("\n");

/** The step after which the extension answers, with one way for each kind of browser. */
export function startStep(browsers: Browser[], { extension }: InstalledFiles, { firefoxPackage }: Folders): string {
  const withKeptlog = browsers.filter(({ installs }) => installs.length > 0);
  const without = (family: Browser["family"]): Browser[] =>
    browsers.filter((browser) => browser.family === family && !withKeptlog.includes(browser));
  const hasChromium = browsers.some(({ family }) => family === "chromium");
  const ways = [
    withKeptlog.length > 0 &&
      `open ${namesOf(withKeptlog)}. If the companion is off in Keptlog's settings, press “Turn the companion on”.`,
    (without("chromium").length > 0 || (!hasChromium && withKeptlog.length === 0)) &&
      inChromium(namesOf(without("chromium")) || "Chrome", extension),
    (without("firefox").length > 0 || browsers.length === 0) && inFirefox(firefoxPackage),
  ];
  return `Now, ${ways.filter(Boolean).join("\nOr, ")}`;
}
