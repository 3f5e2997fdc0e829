// Finds the user's browsers, and any Keptlog that is installed in them. Their files are only read.

import { existsSync, readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { field, textField } from "../../../lib/connection/fields";
import { jsonIn } from "../../files";
import { chromiumBrowsersOn, firefoxFoldersOn, type Machine } from "../../install/systems";

export interface ExistingInstall {
  id: string;
  /** The folder that a Chromium browser loads it from. */
  folder?: string;
}

export interface Browser {
  name: string;
  family: "chromium" | "firefox";
  folder: string;
  installs: ExistingInstall[];
}

const NAME = "Keptlog";

const foldersIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name));

function chromiumInstallsIn(profile: string): ExistingInstall[] {
  return ["Preferences", "Secure Preferences"]
    .flatMap((name) => Object.entries(field(jsonIn(join(profile, name)), "extensions", "settings") ?? {}))
    .map(([id, entry]) => ({ id, folder: textField(entry, "path") ?? "" }))
    .filter(({ folder }) => isAbsolute(folder) && field(jsonIn(join(folder, "manifest.json")), "name") === NAME);
}

const FIREFOX_ADD_ONS = "extensions.json";

function firefoxInstallsIn(profile: string): ExistingInstall[] {
  return Object.values(field(jsonIn(join(profile, FIREFOX_ADD_ONS)), "addons") ?? {})
    .filter((addOn) => field(addOn, "defaultLocale", "name") === NAME)
    .map((addOn) => ({ id: textField(addOn, "id") ?? "" }));
}

const chromium = ({ name, folder }: { name: string; folder: string }): Browser => ({
  name,
  family: "chromium",
  folder,
  installs: foldersIn(folder).flatMap(chromiumInstallsIn),
});

const firefox = (folder: string, profiles: string[]): Browser => ({
  name: "Firefox",
  family: "firefox",
  folder,
  installs: profiles.flatMap(firefoxInstallsIn),
});

/** The browsers that have been run. `profiles` are further folders that the user has named. */
export function findBrowsers(machine: Machine, profiles: string[]): Browser[] {
  const usual = chromiumBrowsersOn(machine).filter(({ folder }) => existsSync(join(folder, "Local State")));
  const named = [...new Set(profiles)].filter((folder) => !usual.some((browser) => browser.folder === folder));
  return [
    ...named.map((folder) =>
      existsSync(join(folder, FIREFOX_ADD_ONS))
        ? firefox(folder, [folder])
        : chromium({ name: `the browser in ${folder}`, folder }),
    ),
    ...usual.map(chromium),
    ...firefoxFoldersOn(machine)
      .filter((folder) => existsSync(folder))
      .map((folder) => firefox(folder, foldersIn(folder))),
  ];
}

const SANDBOXED = {
  "Chromium from Snap": "snap/chromium",
  "Chrome from Flatpak": ".var/app/com.google.Chrome",
  "Chromium from Flatpak": ".var/app/org.chromium.Chromium",
  "Firefox from Flatpak": ".var/app/org.mozilla.firefox",
};

/** The names of the user's browsers that cannot start the companion. */
export const sandboxedBrowsers = ({ home }: Machine): string[] =>
  Object.entries(SANDBOXED).flatMap(([name, folder]) => (existsSync(join(home, folder)) ? name : []));
