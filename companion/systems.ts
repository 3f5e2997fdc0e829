// Where each system keeps the companion, and where its browsers look for it.

import { posix, win32 } from "node:path";
import { HOST_NAME } from "../lib/sources/jsonl/companion-protocol";

export interface Machine {
  platform: string;
  home: string;
  env: Record<string, string | undefined>;
}

export interface Registration {
  family: "chromium" | "firefox";
  manifest: string;
  /** On Windows, the registry key that points to the manifest. */
  key?: string;
}

export interface Layout {
  folder: string;
  launcher: string;
  script(node: string, program: string): string;
  registrations: Registration[];
}

const NAME = "keptlog-companion";
const HOSTS = "NativeMessagingHosts";

function onWindows({ home, env }: Machine): Layout {
  const folder = win32.join(env.LOCALAPPDATA || win32.join(home, "AppData", "Local"), NAME);
  const quoted = (path: string): string => `"${path.replaceAll("%", "%%")}"`;
  const registered = (family: Registration["family"], maker: string): Registration => ({
    family,
    manifest: win32.join(folder, `${family}.json`),
    key: `HKCU\\Software\\${maker}\\${HOSTS}\\${HOST_NAME}`,
  });
  return {
    folder,
    launcher: win32.join(folder, "launch.bat"),
    // `chcp 65001` makes the script read its own paths as UTF-8.
    script: (node, program) => `@echo off\r\nchcp 65001 >nul <nul\r\n${quoted(node)} ${quoted(program)} serve %*\r\n`,
    registrations: [
      registered("chromium", "Google\\Chrome"),
      registered("chromium", "Chromium"),
      registered("firefox", "Mozilla"),
    ],
  };
}

function onUnix({ platform, home, env }: Machine, profiles: string[]): Layout {
  const { join } = posix;
  const isMac = platform === "darwin";
  const support = join(home, "Library/Application Support");
  const config = isMac ? support : env.XDG_CONFIG_HOME || join(home, ".config");
  const folder = join(isMac ? support : env.XDG_DATA_HOME || join(home, ".local/share"), NAME);
  const browsers = (isMac ? ["Google/Chrome", "Chromium"] : ["google-chrome", "chromium"]).map((own) =>
    join(config, own),
  );
  const firefox = isMac ? join(support, "Mozilla", HOSTS) : join(home, ".mozilla/native-messaging-hosts");
  const quoted = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;
  const file = `${HOST_NAME}.json`;
  return {
    folder,
    launcher: join(folder, "launch.sh"),
    script: (node, program) =>
      `#!/bin/sh\nnode=${quoted(node)}\n[ -x "$node" ] || node=node\nexec "$node" ${quoted(program)} serve "$@"\n`,
    registrations: [
      ...[...browsers, ...profiles].map(
        (own): Registration => ({ family: "chromium", manifest: join(own, HOSTS, file) }),
      ),
      { family: "firefox", manifest: join(firefox, file) },
    ],
  };
}

export const layoutOf = (machine: Machine, profiles: string[] = []): Layout =>
  machine.platform === "win32" ? onWindows(machine) : onUnix(machine, profiles);
