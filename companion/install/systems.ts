// Where each system keeps Keptlog's files, and where its browsers keep theirs.

import { homedir } from "node:os";
import { posix, win32 } from "node:path";
import { HOST_NAME } from "../../lib/sources/jsonl/companion-protocol";
import { COMPANION_FOLDER } from "../folders";

export interface Machine {
  platform: string;
  home: string;
  env: Record<string, string | undefined>;
}

export const thisMachine = (): Machine => ({ platform: process.platform, home: homedir(), env: process.env });

export const pathsOn = ({ platform }: Machine): typeof posix => (platform === "win32" ? win32 : posix);

/** The folders in which programs keep their settings, and their data. */
export function userFoldersOn({ platform, home, env }: Machine): { config: string; data: string } {
  if (platform === "win32")
    return {
      config: env.APPDATA || win32.join(home, "AppData", "Roaming"),
      data: env.LOCALAPPDATA || win32.join(home, "AppData", "Local"),
    };
  const support = posix.join(home, "Library/Application Support");
  if (platform === "darwin") return { config: support, data: support };
  return {
    config: env.XDG_CONFIG_HOME || posix.join(home, ".config"),
    data: env.XDG_DATA_HOME || posix.join(home, ".local/share"),
  };
}

export const companionFolderOn = (machine: Machine): string =>
  pathsOn(machine).join(userFoldersOn(machine).data, COMPANION_FOLDER);

/** Browsers built on Chromium, with their user data folders. */
const CHROMIUM_BROWSERS = [
  { name: "Chrome", linux: "google-chrome", darwin: "Google/Chrome", win32: "Google/Chrome" },
  { name: "Chromium", linux: "chromium", darwin: "Chromium", win32: "Chromium" },
  { name: "Chrome Beta", linux: "google-chrome-beta", darwin: "Google/Chrome Beta", win32: "Google/Chrome Beta" },
  { name: "Edge", linux: "microsoft-edge", darwin: "Microsoft Edge", win32: "Microsoft/Edge" },
  {
    name: "Brave",
    linux: "BraveSoftware/Brave-Browser",
    darwin: "BraveSoftware/Brave-Browser",
    win32: "BraveSoftware/Brave-Browser",
  },
  { name: "Vivaldi", linux: "vivaldi", darwin: "Vivaldi", win32: "Vivaldi" },
];

/** Chrome and Chromium come first. The folders may not exist. */
export function chromiumBrowsersOn(machine: Machine): { name: string; folder: string }[] {
  const { config, data } = userFoldersOn(machine);
  return CHROMIUM_BROWSERS.map((browser) => ({
    name: browser.name,
    folder:
      machine.platform === "win32"
        ? win32.join(data, browser.win32, "User Data")
        : posix.join(config, machine.platform === "darwin" ? browser.darwin : browser.linux),
  }));
}

/** Those of Chrome and Chromium, which are told of the companion even if they have never run. */
export const usualFoldersOn = (machine: Machine): string[] =>
  chromiumBrowsersOn(machine)
    .slice(0, 2)
    .map(({ folder }) => folder);

/** The folders in which Firefox may keep its profiles. */
export function firefoxFoldersOn(machine: Machine): string[] {
  const { config } = userFoldersOn(machine);
  if (machine.platform === "win32") return [win32.join(config, "Mozilla/Firefox/Profiles")];
  if (machine.platform === "darwin") return [posix.join(config, "Firefox/Profiles")];
  return [".mozilla/firefox", "snap/firefox/common/.mozilla/firefox"]
    .map((folder) => posix.join(machine.home, folder))
    .concat(posix.join(config, "mozilla/firefox"));
}

/** Tells a browser where the companion is. */
export interface Registration {
  family: "chromium" | "firefox";
  manifest: string;
  /** On Windows, the registry key that points to the manifest. */
  key?: string;
}

const HOSTS = "NativeMessagingHosts";

/** `profiles` are the user data folders of further browsers. On Windows, those read Chrome's registry key. */
export function registrationsOn(machine: Machine, profiles: string[] = []): Registration[] {
  if (machine.platform === "win32") {
    const registered = (family: Registration["family"], maker: string): Registration => ({
      family,
      manifest: win32.join(companionFolderOn(machine), `${family}.json`),
      key: `HKCU\\Software\\${maker}\\${HOSTS}\\${HOST_NAME}`,
    });
    return [
      registered("chromium", "Google\\Chrome"),
      registered("chromium", "Chromium"),
      registered("firefox", "Mozilla"),
    ];
  }
  const file = `${HOST_NAME}.json`;
  const firefox =
    machine.platform === "darwin"
      ? posix.join(userFoldersOn(machine).config, "Mozilla", HOSTS)
      : posix.join(machine.home, ".mozilla/native-messaging-hosts");
  return [
    ...[...new Set([...usualFoldersOn(machine), ...profiles])].map(
      (folder): Registration => ({ family: "chromium", manifest: posix.join(folder, HOSTS, file) }),
    ),
    { family: "firefox", manifest: posix.join(firefox, file) },
  ];
}
