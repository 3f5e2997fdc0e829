// What needs a shell, symbolic links or Unix's permissions. On Windows, vitest.config.ts leaves this file out.
import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { launcherFor } from "../../companion/install/launcher.ts";
import { wslFolders } from "../../companion/install/other-folders.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { until } from "../rig/process.ts";
import { newComputer } from "./computer.ts";

function writeScript(computer, path, script) {
  const file = computer.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(file, 0o755);
  return file;
}

test("only the user can open the socket and the backups, and a linked settings file keeps its link and mode", async () => {
  const computer = newComputer();
  const session = claudeSession();
  computer.write(".claude/settings.json", '{"enabledPlugins": {"openviking-memory@openviking": true}}');
  const [real, link] = [computer.write("dotfiles/ovcli.conf", "{}"), join(computer.home, ".openviking/ovcli.conf")];
  chmodSync(real, 0o640);
  mkdirSync(dirname(link));
  symlinkSync(real, link);
  await computer.json("setup");
  const k = await computer.openBrowser();
  await computer.json("setup", "--yes");
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(computer.read("dotfiles/ovcli.conf")).toContain("autoCapture");

  session.write(computer.home, session.turn("Hello"));
  await until("the turn", () => k.db.sessions.get(session.id));
  await k.commands.updateBackup();
  k.companion.child.kill("SIGSTOP");
  const { running, backups } = computer.folders;
  const paths = [running, backups].flatMap((top) =>
    ["", ...readdirSync(top, { recursive: true })].map((path) => join(top, path)),
  );
  const open = paths.filter((path) => statSync(path).mode & 0o077);
  k.companion.child.kill("SIGCONT");
  expect([paths.length > 6, open]).toEqual([true, []]);
});

test.each([
  ["Homebrew's link to its formula", "brew/opt/node@22/bin/node"],
  ["Homebrew's own link", "brew/bin/node"],
  ["the browser's PATH", "path/node"],
])("after an upgrade has removed Node's folder, the launcher finds it through %s", (_, path) => {
  const computer = newComputer();
  writeScript(computer, path, 'echo "$@"');
  const { script } = launcherFor("darwin", join(computer.home, "brew/Cellar/node@22/22.1.0/bin/node"), "/it's/$c.mjs");
  const env = { PATH: join(computer.home, "path") };
  expect(String(execFileSync(writeScript(computer, "launch.sh", script), ["origin"], { env }))).toBe(
    "/it's/$c.mjs serve origin\n",
  );
});

test("each distribution of WSL is asked for its home, and the agents' folders that exist there are listed", () => {
  const computer = newComputer("home");
  computer.write("Ubuntu-24.04/.codex/config.toml", "");
  computer.write("docker-desktop/.codex/config.toml", "");
  const list = "printf 'Ubuntu-24.04\\r\\ndocker-desktop\\r\\nBroken\\r\\n'";
  writeScript(
    computer,
    "bin/wsl.exe",
    `case $1$2 in --list*) ${list};; *Broken) exit 1;; *) echo ${computer.home}/$2;; esac`,
  );
  const locations = ["codex", "claude"].map((format) => ({ format, agent: format, folder: `.${format}` }));
  const foldersWith = (PATH) => wslFolders({ platform: "win32", home: computer.home, env: { PATH } }, locations);
  expect(foldersWith(join(computer.home, "bin"))).toEqual([
    { format: "codex", folder: join(computer.home, "Ubuntu-24.04/.codex"), label: "codex in WSL Ubuntu-24.04" },
  ]);
  expect(foldersWith(join(computer.home, "nothing"))).toEqual([]);
});
