// Finds the places in which agents keep transcripts, besides their own folder in the user's home.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentLocation, OtherFolder } from "../config";
import { type Machine, pathsOn, userFoldersOn } from "./systems";

/** The folders need not exist, so that an app which is installed later is found too. */
export function desktopAppFolders(machine: Machine, locations: AgentLocation[]): OtherFolder[] {
  const { config, data } = userFoldersOn(machine);
  const paths = pathsOn(machine);
  return locations.flatMap(({ format, desktopApp }) => {
    if (!desktopApp) return [];
    // Windows redirects the writes of an app from its store.
    const redirected = paths.join(data, "Packages", desktopApp.windowsPackage, "LocalCache", "Roaming");
    return (machine.platform === "win32" ? [config, redirected] : [config]).map((parent) => ({
      format,
      folder: paths.join(parent, desktopApp.folder),
      label: desktopApp.name,
      isDesktopApp: true,
    }));
  });
}

const WSL_START_MS = 30_000;

/** The lines that `wsl.exe` prints. There are none if it is missing or fails. */
function askWsl({ env }: Machine, args: string[]): string[] {
  const options = { env: { ...env, WSL_UTF8: "1" }, encoding: "utf8", timeout: WSL_START_MS } as const;
  const { status, stdout } = spawnSync("wsl.exe", args, options);
  return status === 0 ? stdout.split(/\r?\n/).filter(Boolean) : [];
}

/** For Windows. Only folders that exist are listed, because looking into a distribution keeps it running. */
export function wslFolders(machine: Machine, locations: AgentLocation[]): OtherFolder[] {
  const distributions = askWsl(machine, ["--list", "--quiet"]).filter((name) => !name.startsWith("docker-desktop"));
  return distributions.flatMap((name) => {
    const [home] = askWsl(machine, ["--distribution", name, "--cd", "~", "--exec", "wslpath", "-a", "-w", "."]);
    if (!home) return [];
    return locations
      .map(({ format, agent, folder }) => ({ format, folder: join(home, folder), label: `${agent} in WSL ${name}` }))
      .filter(({ folder }) => existsSync(folder));
  });
}
