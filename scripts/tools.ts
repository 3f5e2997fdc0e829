// Runs the project's command-line tools. The build imports this, so it must not import anything from `test/`.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export const FIREFOX_ID = "keptlog@keptlog.example";

export const BROWSERS = ["chromium", "firefox"] as const;
export type BrowserName = (typeof BROWSERS)[number];

/** Runs a set-up command in the foreground. */
export function run(bin: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  const result = spawnSync(bin, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
  if (result.status !== 0) throw new Error(`${bin} ${args.join(" ")} failed`, { cause: result.error });
}

/** Runs the command of one of the project's dependencies. */
export function tool(dependency: string, ...args: string[]): void {
  const folder = join(ROOT, "node_modules", dependency);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const script = String(typeof bin === "string" ? bin : Object.values(bin)[0]);
  run(process.execPath, [join(folder, script), ...args], { NO_UPDATE_NOTIFIER: "1" });
}

export function build(...browsers: BrowserName[]): void {
  for (const browser of browsers) {
    console.log(`Building for ${browser}…`);
    tool("wxt", "build", "--browser", browser === "chromium" ? "chrome" : browser, "--level", "warn");
  }
}

/** Builds for both browsers, and packs them and the sources. */
export function pack(): void {
  for (const browser of ["chrome", "firefox"]) {
    console.log(`Packing for ${browser}…`);
    tool("wxt", "zip", "--browser", browser, "--level", "warn");
  }
}
