// Transcripts that lie outside an agent's own folder, or that change without an event.
import { appendFileSync, linkSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { desktopAppFolders } from "../../companion/install/other-folders.ts";
import { userFoldersOn } from "../../companion/install/systems.ts";
import { TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { machineIn } from "../rig/companion.ts";
import { until } from "../rig/process.ts";
import { newComputer } from "./computer.ts";

const holds = (k, { id }, count, timeoutMs) =>
  until(`${count} messages`, async () => (await k.db.sessions.get(id))?.counts.present === count, timeoutMs);

test("Claude Desktop's tasks are recorded, and wait for the user's word if a folder rule may cover them", async () => {
  const computer = newComputer();
  await computer.json("setup");
  const k = await computer.openBrowser();
  await k.commands.connectMemory(LOGIN);
  await k.commands.saveSettings({ localProjects: ["secret-project"] });
  const account = join(userFoldersOn(machineIn(computer.home)).config, "Claude/local-agent-mode-sessions/account/org");
  const tasks = [join(account, "local_1"), join(account, "agent/local_2")];
  computer.write(relative(computer.home, join(tasks[0], "outputs/report.md")), "");
  const sessions = [
    claudeSession({ cwd: join(tasks[0], "outputs") }),
    claudeSession({ cwd: "/sessions/calm-keen-noether" }),
  ];
  for (const [i, session] of sessions.entries()) session.write(tasks[i], session.turn(`Task ${i}`));
  for (const session of sessions) await holds(k, session, 2);
  await k.commands.flush();
  await expect.poll(async () => (await computer.json("status")).sentence).toContain("waits for your word");
  expect([...k.memory.sessions.keys()]).toEqual([]);
  await k.commands.saveSettings({ localProjects: [] });
  await k.commands.flush();
  await expect.poll(async () => (await computer.json("status")).messages.committed).toBe(4);
});

test("on Windows, Claude Desktop is also looked for where the Microsoft Store puts it", () => {
  const found = desktopAppFolders({ platform: "win32", home: "C:\\Users\\a", env: {} }, TRANSCRIPT_LOCATIONS);
  expect(found.map(({ folder }) => folder)).toEqual([
    "C:\\Users\\a\\AppData\\Roaming\\Claude\\local-agent-mode-sessions",
    "C:\\Users\\a\\AppData\\Local\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude\\local-agent-mode-sessions",
  ]);
});

test("a second folder of one agent is read beside the first, and a write that raises no event is found", async () => {
  const computer = newComputer();
  await computer.json("setup");
  const [config, wsl] = [join(computer.folders.companion, "setup.json"), join(computer.home, "wsl")];
  const otherFolders = [{ format: "claude-code", folder: join(wsl, ".claude"), label: "Claude Code in WSL" }];
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config)), otherFolders }));
  const [own, other] = [claudeSession(), claudeSession()];
  own.write(computer.home, own.turn("Here"));
  // A write through a link in another folder raises no event, like a write to a file that is held open on macOS.
  linkSync(other.write(wsl, other.turn("There")), join(computer.home, "link"));
  const k = await computer.openBrowser();
  for (const session of [own, other]) await holds(k, session, 2);
  appendFileSync(join(computer.home, "link"), other.turn("Again"));
  // The full rescan would find it only after 30 seconds.
  expect(await holds(k, other, 4, 20_000)).toBe(true);
});
