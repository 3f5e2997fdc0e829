// The part of the setup that needs no running browser: the extension's files, and the companion.

import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { COMPANION_FILE } from "../../../lib/sources/jsonl/companion-protocol";
import { PRIVATE_FOLDER } from "../../files";
import type { Folders } from "../../folders";
import { type Installed, install } from "../../install/install";
import type { Machine } from "../../install/systems";
import type { Browser } from "./browsers";
import { chromiumIdOf } from "./chromium-id";
import { readBuild, refuseNewerIn, withCompanionOn, writeFirefoxPackage, writeFolder } from "./place-extension";

export interface InstalledFiles {
  /** The folder for Chrome: an existing install's, if there is one. */
  extension: string;
  /** The folders that a browser already loads, and whose files have changed. */
  updated: string[];
  isFirefoxPackageNew: boolean;
  companion: Installed;
  isChanged: boolean;
}

/** `builds` is the package's folder with the built extensions. */
export function installFiles(
  machine: Machine,
  folders: Folders,
  builds: string,
  browsers: Browser[],
  hasAgreedToAgents: boolean,
): InstalledFiles {
  const installs = browsers.flatMap((browser) => browser.installs);
  const existing = [...new Set(installs.flatMap(({ folder }) => folder ?? []))];
  const isOwn = (folder: string): boolean =>
    folder === folders.chromeExtension ||
    (existsSync(folders.chromeExtension) && realpathSync(folder) === realpathSync(folders.chromeExtension));
  const [extension = folders.chromeExtension, ...others] = existing;
  // A browser notes a new extension only some seconds later, so a folder that the setup made is always kept up to date.
  const isOwnUnlisted = existsSync(folders.chromeExtension) && ![extension, ...others].some(isOwn);
  const targets = [extension, ...others, ...(isOwnUnlisted ? [folders.chromeExtension] : [])];
  for (const folder of targets) refuseNewerIn(folder);

  mkdirSync(folders.data, { recursive: true, mode: PRIVATE_FOLDER });
  const chrome = readBuild(join(builds, "chrome-mv3"));
  // A folder that the user made keeps the permissions that they chose.
  const changed = targets.filter((folder) => writeFolder(folder, isOwn(folder) ? withCompanionOn(chrome) : chrome));
  const firefox = withCompanionOn(readBuild(join(builds, "firefox-mv3")));
  const isFirefoxPackageNew = writeFirefoxPackage(folders.firefoxPackage, firefox);

  const ids = [...targets.map(chromiumIdOf), ...installs.map(({ id }) => id)];
  const profiles = browsers.flatMap(({ family, folder }) => (family === "chromium" ? folder : []));
  const companion = install(machine, join(builds, "chrome-mv3", COMPANION_FILE), ids, profiles, hasAgreedToAgents);
  return {
    extension,
    updated: changed.filter((folder) => existing.includes(folder)),
    isFirefoxPackageNew,
    companion,
    isChanged: changed.length > 0 || isFirefoxPackageNew || companion.isChanged,
  };
}
