// Scenarios of problems with the real companion, on Claude Code's files.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { askFirstExtension } from "../../companion/command/extension.ts";
import { foldersBeside } from "../../companion/folders.ts";
import { companionFolderOn } from "../../companion/install/systems.ts";
import { listedCompanions } from "../../companion/running.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { companionIn, installCompanion, machineIn } from "../rig/companion.ts";
import { scratch, until } from "../rig/process.ts";

function host(w) {
  w.home = scratch("home");
  w.companion = Object.assign(companionIn(w.home), { isOn: false });
  return { companion: w.companion };
}

async function turnOn(w) {
  w.companion.isOn = true;
  await w.commands.wake();
}

async function talk(w) {
  await w.logged("companion.connected");
  const session = claudeSession();
  const file = session.write(w.home, session.turn(w.prompt()));
  await until("the turn", async () => (await w.session(session.id))?.counts.pending === 2);
  return { ...session, file };
}

export const COMPANION = [
  {
    name: "the companion is turned on before it is installed, and then meets damaged and rewritten files",
    codes: {
      "companion.down": /install it/,
      "companion.connected": "",
      "journal.skipped": /rest of the file is kept/,
      "journal.rewritten": "",
      "journal.unread": /file is whole/,
    },
    host,
    async run(w) {
      await turnOn(w);
      await w.bad(/not installed for this browser/);
      await installCompanion(w.home);
      const { file, turn } = await talk(w);
      appendFileSync(file, '{"type": "us\n');
      await w.commands.dismiss([(await w.alert("unrecordable", /1 message malformed/)).key]);
      writeFileSync(file, turn(w.prompt()));
      writeFileSync(`${file}.gz`, Buffer.from([0x1f, 0x8b, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
      await w.bad(/companion cannot read/);
      rmSync(`${file}.gz`);
    },
  },
  {
    name: "the companion can write neither its backup nor its socket, and then is outdated",
    codes: { "backup.failed": /can write to the backup's folder/, "companion.no-socket": /can write to the folder/ },
    host,
    async run(w) {
      await installCompanion(w.home);
      const [inTheWay, program] = ["keptlog", "keptlog-companion/keptlog-companion.mjs"].map((path) =>
        join(w.home, ".local/share", path),
      );
      writeFileSync(inTheWay, "");
      await turnOn(w);
      await w.bad(/backup cannot be written/);
      rmSync(inTheWay);
      await w.ok();
      writeFileSync(program, readFileSync(program, "utf8").replace(/"abilities": "/, "$&other"));
      await w.bad(/companion is of another version/);
      expect((await w.session((await talk(w)).id)).counts.pending).toBe(2);
      await installCompanion(w.home);
    },
  },
  {
    name: "an agent asks before and after the user has agreed",
    codes: { "recall.refused": "", "recall.given": "", "recall.answered": "" },
    host,
    async run(w) {
      await installCompanion(w.home);
      await turnOn(w);
      const { id } = await talk(w);
      const { running } = foldersBeside(companionFolderOn(machineIn(w.home)));
      const ask = (name, request) =>
        askFirstExtension(running, undefined, name, [{ agent: "Codex", folder: "/home/dev/garden" }, request]);
      await until("the socket", () => listedCompanions(running).length > 0);
      await expect(ask("read", { session: id })).rejects.toThrow("until you agree");
      await w.commands.saveSettings({ answersAgents: true });
      expect((await ask("read", { session: id })).text).toContain("Go on");
      await ask("recall", { start: "begun" });
    },
  },
  {
    name: "the server's own importer has sent a session already",
    codes: { "session.twin": /choose/ },
    host,
    async run(w) {
      await installCompanion(w.home);
      await turnOn(w);
      const { id } = await talk(w);
      await w.memory.api("POST", "/sessions", { session_id: `import__claude_code__${id}` });
      await w.commands.flush();
      const { remedy } = await w.alert("mismatch", /own importer has sent it/);
      await w.commands.accept(remedy.sessionId);
      await w.committed(id);
    },
  },
];
