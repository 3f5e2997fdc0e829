// Runs scripts/<name>.ts, after installing the dependencies if they are missing or out of date.
// Plain JavaScript, since it must work in a fresh clone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Keptlog needs Node 20.19 or later. This is ${process.version}.`);
  process.exit(1);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const [name] = process.argv.splice(2, 1);

// npm also runs `prepare` after it installs this project's dependencies, where there is nothing to package yet. For a
// git URL it does that first, and then runs `prepare` again.
const { npm_command: npmCommand, _PACOTE_NO_PREPARE_: isInsideGitInstall, KEPTLOG_IS_BUILT: isBuilt } = process.env;
if (name === "prepare" && (npmCommand === "ci" || isInsideGitInstall || isBuilt)) process.exit(0);

// The workspaces `test` and `lint` hold the agents and the linters, which are nine tenths of a whole install.
const isBuild = ["build", "zip", "prepare"].includes(name);
const stamp = "node_modules/.installed-from";
const lock = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
const wanted = isBuild ? `${lock} without workspaces` : lock;
if (!existsSync(stamp) || ![lock, wanted].includes(readFileSync(stamp, "utf8"))) {
  console.log("Installing dependencies…");
  // OpenCode's install script runs it once, which must not touch the user's own OpenCode folders.
  const scratch = mkdtempSync(join(tmpdir(), "keptlog-install-"));
  const folders = ["DATA", "CONFIG", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, scratch]);
  const env = { ...process.env, ...Object.fromEntries(folders) };
  // `npm install --global` passes its settings on to `prepare`.
  const scope = `--global=false --prefix=. --workspaces=${!isBuild} --include-workspace-root`;
  const install = `npm ci ${scope} --include=dev --loglevel=error`;
  const { status } = spawnSync(install, { stdio: "inherit", shell: true, env });
  rmSync(scratch, { recursive: true, force: true });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, wanted);
}

(await import("tsx/esm/api")).register();
try {
  await import(`./${name}.ts`);
} catch (error) {
  console.error(`\n${error.message}`);
  process.exit(1);
}
