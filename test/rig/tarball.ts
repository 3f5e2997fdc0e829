// The npm package, and the `keptlog` command installed from it into a scratch home.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { version } from "../../package.json";
import { fillPackage } from "../../scripts/package.ts";
import { ROOT } from "../../scripts/tools.ts";
import { envIn } from "./companion.ts";
import { own, scratch, WINDOWS } from "./process.ts";

export const TARBALL = join(ROOT, ".output", `keptlog-${version}.tgz`);

/** The command as the package has it, for a test that need not install it. */
export const BUILT_COMMAND = [process.execPath, join(ROOT, "dist/keptlog.cjs")];

/** Packs the extensions that have just been built. */
export async function packTarball(): Promise<void> {
  await fillPackage();
  const env = { ...process.env, KEPTLOG_IS_BUILT: "1" };
  execFileSync("npm", ["pack", "--pack-destination", ".output"], { cwd: ROOT, env, stdio: "pipe", shell: WINDOWS });
}

/** The settings with which this machine reaches its registry. A git install needs them for its build tools. */
function registrySettings(): NodeJS.ProcessEnv {
  const setting = (name: string): string => String(execFileSync("npm", ["config", "get", name])).trim();
  const passedOn = Object.entries(process.env).filter(([name]) => /_proxy$|^NODE_EXTRA_CA_CERTS$/i.test(name));
  const settings = ["registry", "cache", "userconfig"].map((name) => [`npm_config_${name}`, setting(name)]);
  return Object.fromEntries([...passedOn, ...settings]);
}

/** Installs the command as the README says, outside the checkout, and resolves with it. */
export async function installCommand(home: string, source: string): Promise<string[]> {
  const prefix = scratch("npm");
  const settings =
    source === TARBALL ? { npm_config_cache: join(prefix, "cache"), npm_config_offline: "true" } : registrySettings();
  const env = { ...envIn(home), ...settings, npm_config_prefix: prefix, npm_config_update_notifier: "false" };
  await promisify(execFile)("npm", ["install", "--global", source], { cwd: dirname(prefix), env });
  return [join(prefix, "bin/keptlog")];
}

export interface CommandRun {
  /** What it has printed so far, on both streams. */
  output(): string;
  type(text: string): void;
  ended: Promise<{ code: number; stdout: string; output: string }>;
}

export function startCommand(
  [bin = "", ...start]: string[],
  home: string,
  args: string[],
  env: object = {},
  cwd = home,
): CommandRun {
  const child = spawn(bin, [...start, ...args], { cwd, env: { ...envIn(home), ...env }, detached: !WINDOWS });
  own(child);
  let [stdout, output] = ["", ""];
  child.stdout.on("data", (piece) => (stdout += piece));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (piece) => (output += piece));
  child.stdin.on("error", () => {});
  return {
    output: () => output,
    type: (text) => void child.stdin.end(text),
    ended: once(child, "close").then(([code]) => ({ code, stdout, output })),
  };
}
