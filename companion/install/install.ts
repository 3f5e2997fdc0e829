// Installs and removes the companion for one user.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { COMPANION_FILE, HOST_NAME } from "../../lib/sources/jsonl/companion-protocol";
import {
  AGENT_LOCATIONS,
  type AgentLocation,
  CONFIG_FILE,
  type CompanionConfig,
  FIREFOX_ID,
  readConfig,
} from "../config";
import { writeIfChanged } from "../files";
import { foldersBeside } from "../folders";
import { launcherFor } from "./launcher";
import { desktopAppFolders, wslFolders } from "./other-folders";
import { companionFolderOn, type Machine, registrationsOn, usualFoldersOn } from "./systems";

const isChromiumId = (id: string): boolean => /^[a-p]{32}$/.test(id);
/** The two forms that Firefox allows: like an email address, or a GUID in braces. */
const isFirefoxId = (id: string): boolean =>
  /^(?:[\w.-]*@[\w.-]+|\{[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\})$/i.test(id);

/** A damaged file counts as missing, so that installing again repairs it. */
export function earlierConfig(machine: Machine): CompanionConfig | undefined {
  try {
    return readConfig(companionFolderOn(machine));
  } catch {
    return undefined;
  }
}

const union = (...lists: (string[] | undefined)[]): string[] => [...new Set(lists.flatMap((list) => list ?? []))];

function configFor(machine: Machine, ids: string[], profiles: string[], hasAgreedToAgents: boolean): CompanionConfig {
  const earlier = earlierConfig(machine);
  const folderOf = ({ format, variable, folder }: AgentLocation): string =>
    resolve(machine.env[variable] || earlier?.folders[format] || join(machine.home, folder));
  return {
    installedAt: earlier?.installedAt ?? Date.now(),
    chromiumIds: union(earlier?.chromiumIds, ids.filter(isChromiumId)),
    firefoxIds: union([FIREFOX_ID], earlier?.firefoxIds, ids.filter(isFirefoxId)),
    profiles: union(
      earlier?.profiles.filter((folder) => existsSync(folder)),
      profiles,
    ).filter((folder) => !usualFoldersOn(machine).includes(folder)),
    folders: Object.fromEntries(AGENT_LOCATIONS.map((location) => [location.format, folderOf(location)])),
    otherFolders: [
      ...desktopAppFolders(machine, AGENT_LOCATIONS),
      ...(machine.platform === "win32" ? wslFolders(machine, AGENT_LOCATIONS) : []),
    ],
    hasAgreedToAgents: hasAgreedToAgents || earlier?.hasAgreedToAgents,
  };
}

function register(machine: Machine, config: CompanionConfig, launcher: string): boolean[] {
  const allowed = {
    chromium: { allowed_origins: config.chromiumIds.map((id) => `chrome-extension://${id}/`) },
    firefox: { allowed_extensions: config.firefoxIds },
  };
  const host = { name: HOST_NAME, description: "Reads agents' transcripts for Keptlog", path: launcher, type: "stdio" };
  return registrationsOn(machine, config.profiles)
    .filter(({ family }) => family === "firefox" || config.chromiumIds.length > 0)
    .map(({ family, manifest, key }) => {
      const isChanged = writeIfChanged(manifest, JSON.stringify({ ...host, ...allowed[family] }, null, 2));
      if (key) execFileSync("reg", ["add", key, "/ve", "/t", "REG_SZ", "/d", manifest, "/f"], { stdio: "pipe" });
      return isChanged;
    });
}

export interface Installed {
  config: CompanionConfig;
  /** The installed copy of the program. */
  program: string;
  isChanged: boolean;
  /** A companion that was running is about to exit, and the extension will start the new one. */
  restarts: boolean;
}

/** Extends an earlier install, which may serve another browser. */
export function install(
  machine: Machine,
  source: string,
  ids: string[],
  profiles: string[],
  hasAgreedToAgents = false,
): Installed {
  const wrong = ids.find((id) => !isChromiumId(id) && !isFirefoxId(id));
  if (wrong !== undefined) throw new Error(`“${wrong}” is not the id of Keptlog. Copy the command from its settings.`);
  const [folder, config] = [companionFolderOn(machine), configFor(machine, ids, profiles, hasAgreedToAgents)];
  // The program is copied, because a download folder or npm's cache may be cleared.
  const program = join(folder, COMPANION_FILE);
  const restarts = [
    writeIfChanged(program, readFileSync(source)),
    writeIfChanged(join(folder, CONFIG_FILE), JSON.stringify(config, null, 2)),
  ].includes(true);
  const { name, script } = launcherFor(machine.platform, process.execPath, program);
  const others = [writeIfChanged(join(folder, name), script, 0o755), ...register(machine, config, join(folder, name))];
  return { config, program, restarts, isChanged: restarts || others.includes(true) };
}

/** Returns whether it was installed. Backups are kept. */
export function uninstall(machine: Machine): boolean {
  const folder = companionFolderOn(machine);
  if (!existsSync(folder)) return false;
  for (const { manifest, key } of registrationsOn(machine, earlierConfig(machine)?.profiles)) {
    rmSync(manifest, { force: true });
    // Errors are ignored, because the key may never have been added.
    if (key) spawnSync("reg", ["delete", key, "/f"]);
  }
  for (const own of [folder, foldersBeside(folder).running]) rmSync(own, { recursive: true, force: true });
  return true;
}
