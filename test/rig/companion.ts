// The companion, installed in a scratch home, and started as a browser starts it.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { chromiumIdOf } from "../../companion/command/setup/chromium-id.ts";
import { frameOf, onFrames } from "../../companion/frames.ts";
import { type Machine, registrationsOn } from "../../companion/install/systems.ts";
import type { CompanionHost } from "../../lib/service/host.ts";
import { COMPANION_FILE, type Request } from "../../lib/sources/jsonl/companion-protocol.ts";
import { version } from "../../package.json";
import { buildCompanion } from "../../scripts/build-companion.ts";
import { buildFolder } from "./browser.ts";
import { own, scratch, WINDOWS } from "./process.ts";

export const SOME_ID = "abcdefghijklmnopabcdefghijklmnop";

const { SYSTEMROOT } = process.env;
/** All that a browser passes on. Its PATH has only the system's own programs. */
const BARE_ENV = WINDOWS ? { SYSTEMROOT, PATH: `${SYSTEMROOT}\\System32` } : { PATH: "/usr/bin:/bin" };

export const envIn = (home: string): NodeJS.ProcessEnv => ({
  ...BARE_ENV,
  [WINDOWS ? "USERPROFILE" : "HOME"]: home,
  PATH: dirname(process.execPath) + delimiter + BARE_ENV.PATH,
});

export const machineIn = (home: string): Machine => ({ platform: process.platform, home, env: envIn(home) });

let built: Promise<string> | undefined;

/** Runs one of its commands, and resolves with what it printed. */
export async function runCompanion(home: string, args: string[], env: object = {}): Promise<string> {
  const program = join(scratch("download"), COMPANION_FILE);
  writeFileSync(program, await (built ??= buildCompanion()));
  return String(execFileSync(process.execPath, [program, ...args], { env: { ...envIn(home), ...env }, stdio: "pipe" }));
}

export const installCompanion = (home: string): Promise<string> => runCompanion(home, ["install", SOME_ID]);

export interface Started extends CompanionHost {
  isOn: boolean;
  /** The most recently started companion process. */
  child?: ChildProcess;
  /** The length of the longest message that the companion has sent. */
  longest: number;
  /** An injected fault: these requests fail, as when a disk does. */
  refuses?: (request: Request) => boolean;
}

/** Starts the companion from its manifest as Chromium does, and fails with Chromium's error messages. */
export function companionIn(home: string, id = SOME_ID): Started {
  const manifest = registrationsOn(machineIn(home))[0]?.manifest ?? "";
  const started: Started = {
    browser: "Chromium",
    origin: `chrome-extension://${id}`,
    version,
    isOn: true,
    longest: 0,
    permitted: async () => started.isOn,
    connector: () => (listener) => {
      if (!existsSync(manifest)) {
        setTimeout(() => listener.onClose("Specified native messaging host not found."));
        return { post: () => {}, close: () => {} };
      }
      const { path } = JSON.parse(readFileSync(manifest, "utf8"));
      const child = spawn(WINDOWS ? `"${path}"` : path, [`${started.origin}/`], {
        env: BARE_ENV,
        detached: !WINDOWS,
        shell: WINDOWS,
      });
      own(child);
      started.child = child;
      onFrames(child.stdout, (message: Parameters<typeof listener.onMessage>[0]) => {
        started.longest = Math.max(started.longest, Buffer.byteLength(JSON.stringify(message)));
        listener.onMessage(message);
      });
      child.on("close", () => listener.onClose("Native host has exited."));
      child.stdin.on("error", () => {});
      const post = (request: Request): void => {
        if (started.refuses?.(request)) listener.onMessage({ id: request.id, error: "EIO: i/o error, read" });
        else child.stdin.write(frameOf(request));
      };
      return { post, close: () => void child.stdin.end() };
    },
  };
  return started;
}

/** A profile in which Chromium has granted the permission. Its own dialog cannot be answered without a screen. */
export function grantedProfile(): { profile: string; id: string } {
  const [profile, id] = [scratch("chromium"), chromiumIdOf(buildFolder("chromium"))];
  const granted = { api: ["nativeMessaging"] };
  const settings = { [id]: { granted_permissions: granted, active_permissions: granted } };
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default/Preferences"), JSON.stringify({ extensions: { settings } }));
  return { profile, id };
}
