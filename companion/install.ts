// Installs and removes the companion for one user. These are the only files that the companion ever writes.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { COMPANION_FILE, HOST_NAME } from "../lib/sources/jsonl/companion-protocol";
import { AGENT_LOCATIONS, FIREFOX_ID, readSetup, SETUP_FILE, type Setup } from "./setup";
import { layoutOf, type Machine } from "./systems";

const CHROMIUM_ID = /^[a-p]{32}$/;

function earlierSetup(machine: Machine): Setup | undefined {
  const { folder } = layoutOf(machine);
  return existsSync(join(folder, SETUP_FILE)) ? readSetup(folder) : undefined;
}

function write(file: string, content: string | Buffer, mode = 0o644): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode });
}

/** Extends an earlier install, which may serve another browser. Returns the message for the user. */
export function install(machine: Machine, program: string, ids: string[], profiles: string[]): string {
  const wrong = ids.find((id) => id !== FIREFOX_ID && !CHROMIUM_ID.test(id));
  if (wrong !== undefined) throw new Error(`“${wrong}” is not the id of Keptlog. Copy the command from its settings.`);
  const earlier = earlierSetup(machine);
  const folderOf = ({ format, variable, folder }: (typeof AGENT_LOCATIONS)[number]): string =>
    resolve(machine.env[variable] || earlier?.folders[format] || join(machine.home, folder));
  const setup: Setup = {
    installedAt: earlier?.installedAt ?? Date.now(),
    chromiumIds: [...new Set([...(earlier?.chromiumIds ?? []), ...ids.filter((id) => id !== FIREFOX_ID)])],
    profiles: [...new Set([...(earlier?.profiles ?? []), ...profiles])],
    folders: Object.fromEntries(AGENT_LOCATIONS.map((place) => [place.format, folderOf(place)])),
  };
  const { folder, launcher, script, registrations } = layoutOf(machine, setup.profiles);
  // The program is copied, because a download folder or npm's cache may be cleared.
  const copy = join(folder, COMPANION_FILE);
  write(copy, readFileSync(program));
  write(join(folder, SETUP_FILE), JSON.stringify(setup, null, 2));
  write(launcher, script(process.execPath, copy), 0o755);
  const allowed = {
    chromium: { allowed_origins: setup.chromiumIds.map((id) => `chrome-extension://${id}/`) },
    firefox: { allowed_extensions: [FIREFOX_ID] },
  };
  const host = { name: HOST_NAME, description: "Reads agents' transcripts for Keptlog", path: launcher, type: "stdio" };
  for (const { family, manifest, key } of registrations) {
    if (family === "chromium" && setup.chromiumIds.length === 0) continue;
    write(manifest, JSON.stringify({ ...host, ...allowed[family] }, null, 2));
    if (key) execFileSync("reg", ["add", key, "/ve", "/t", "REG_SZ", "/d", manifest, "/f"], { stdio: "pipe" });
  }
  return [
    `Installed in ${folder}. It reads the transcripts of:`,
    ...AGENT_LOCATIONS.map(({ agent, format }) => `  ${agent}, in ${setup.folders[format]}`),
    "Keptlog's settings show when it has connected. To remove it:",
    `  node "${copy}" uninstall`,
  ].join("\n");
}

export function uninstall(machine: Machine): string {
  const { folder, registrations } = layoutOf(machine, earlierSetup(machine)?.profiles);
  if (!existsSync(folder)) return "The companion is not installed.";
  for (const { manifest, key } of registrations) {
    rmSync(manifest, { force: true });
    // Errors are ignored, because the key may never have been added.
    if (key) spawnSync("reg", ["delete", key, "/f"]);
  }
  rmSync(folder, { recursive: true });
  return "Removed the companion. What Keptlog has recorded stays in the browser.";
}
