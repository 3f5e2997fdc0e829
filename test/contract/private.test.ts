// Tests that private sessions stay private, with the real Claude Code, Codex, companion and memory server.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { fullsOf } from "../fakes/jsonl-files.ts";
import { running } from "../fakes/running.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { installCapturePlugin } from "../rig/capture-plugin.ts";
import { companionIn, installCompanion } from "../rig/companion.ts";
import { claude, codex, importIntoCodex, newWorkplace } from "../rig/jsonl-agents.ts";
import { EXTRACTION, remember } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";

async function start() {
  const [place, server] = [newWorkplace(await startAgentModel()), await ownMemory()];
  onTestFinished(() => place.model.stop());
  await installCompanion(place.home);
  const requests = [];
  const memory = { fetch: (url, init) => (requests.push(`${decodeURIComponent(url)} ${init.body}`), fetch(url, init)) };
  const host = { companion: companionIn(place.home) };
  const w = { ...place, ...(await running({ memory, engines: [], listening: false, host })), server, requests };
  await until("the listing", async () => (await readOverview(w.db)).companion?.folders);
  await w.commands.connectMemory({ ...LOGIN, url: server.url });
  const session = (id) => w.db.sessions.get(id);
  const holds = (id, count) => until(`${count} messages`, async () => (await session(id))?.counts.present >= count);
  return Object.assign(w, {
    session,
    holds,
    alerts: async () => activeAlerts(await readOverview(w.db)),
    async deliver(id, count) {
      await holds(id, count);
      await w.commands.flush();
      await until("the commit", async () => (await session(id)).counts.pending === 0);
    },
    /** Confirms a withdrawal with no memory selected, and resolves with the result of the removal check. */
    async withdraw(kind, sessionId) {
      const began = Date.now();
      const { agreed, vault } = await w.commands.reviewWithdrawal(sessionId, kind);
      await w.commands.withdraw(kind, [{ sessionId, agreed, vault, memories: [] }]);
      await until("the search", async () => (await session(sessionId)).removalCheck?.result?.at > began, 150_000);
      return (await session(sessionId)).removalCheck.result.left;
    },
  });
}

test("a fork of a local session that was stopped before its first answer is a copy, and local", async () => {
  const [w, stop] = [await start(), new AbortController()];
  w.model.script("spare key", { hangs: true }, { text: "Done." });
  const stopped = claude.say(w, "Where is the spare key?", { signal: stop.signal });
  await until("its request", () => JSON.stringify(w.model.requests).includes("spare key"));
  stop.abort();
  const { id } = await stopped;
  await w.holds(id, 1);
  await w.commands.keepLocal(id, true);
  const fork = await claude.say(w, "Water the beans", { resume: id, fork: true });
  await w.holds(fork.id, 3);
  const other = await claude.say(w, `Unrelated ${EXTRACTION.empty}`);
  await w.deliver(other.id, 2);
  expect(await w.session(fork.id)).toMatchObject({
    keepLocal: true,
    origins: [id],
    counts: { pending: 0, committed: 0 },
  });
  expect(w.requests.join()).not.toMatch(/spare key|the beans/);
});

test(
  "of the sessions that Codex imports from Claude Code, only new turns are sent, and only if their origin is not private",
  LONG_TEST,
  async () => {
    const w = await start();
    await w.commands.saveSettings({ sendToolOutput: false });
    w.model.script("customers", claude.shell("echo TAP''IR"), { text: "One customer." });
    const [sent, takenBack, local] = [
      await claude.say(w, `List the customers ${EXTRACTION.empty}`),
      await claude.say(w, `Name the debtors ${EXTRACTION.empty}`),
      await claude.say(w, "Find the spare key"),
    ];
    await w.holds(local.id, 2);
    await w.commands.keepLocal(local.id, true);
    await w.deliver(sent.id, 3);
    await w.deliver(takenBack.id, 2);
    await w.withdraw("take back", takenBack.id);
    w.requests.length = 0;

    await importIntoCodex(w);
    const copyOf = ({ id }) => w.db.sessions.where("origins").equals(id).first();
    const copies = [];
    for (const origin of [local, takenBack, sent]) {
      await until("the copy", () => copyOf(origin));
      const { id } = await copyOf(origin);
      w.model.script(`Go on ${id}`, { text: "Gladly." });
      await codex.say(w, `Go on ${id} ${EXTRACTION.empty}`, { resume: id });
      await until("its answer", async () => JSON.stringify(await fullsOf(w, id)).includes("Gladly."));
      copies.push(id);
    }
    await w.deliver(copies[2], 0);
    const archived = await Promise.all(copies.map((id) => w.server.archived(`cx-${id}`)));
    expect(archived.map((rows) => rows.map(({ parts }) => parts[0].text))).toEqual([
      [],
      [],
      [`Go on ${copies[2]} ${EXTRACTION.empty}`, "Gladly."],
    ]);
    expect(w.requests.join()).not.toMatch(/customer|TAPIR|debtors|spare key/);
  },
);

test("a local project's session that a plugin has captured is reported, with nothing said of it, and is removed on request", async () => {
  const w = await start();
  installCapturePlugin(w.home, w.server.url);
  await w.commands.saveSettings({ localProjects: [w.project] });
  const { id } = await claude.say(w, "List the patients");
  await expect.poll(w.alerts).toMatchObject([{ kind: "exposed", remedy: { sessionId: id } }]);
  expect(w.requests.join()).not.toMatch(new RegExp(`${id}|patients`));
  expect(await w.withdraw("take back", id)).toEqual([]);
  expect([(await w.server.api("GET", `/sessions/cc-${id}`)).error.code, await w.alerts()]).toEqual(["NOT_FOUND", []]);
});

test(
  "after a replacement with nothing ticked, every file of the server's that has the secret is named",
  LONG_TEST,
  async () => {
    const [w, secret] = [await start(), "quince7pudding"];
    const { id } = await claude.say(w, remember("gate", `The gate opens with ${secret}`));
    await w.deliver(id, 2);
    await until("the memory", async () => (await w.db.changes.count()) > 0, 150_000);
    await w.commands.saveSettings({ maskPatterns: ["quince\\w+"] });
    /** Searches the server's files on disk for the secret. */
    const filesWithIt = () =>
      readdirSync(w.server.workspace, { recursive: true, withFileTypes: true })
        .filter(
          (entry) => entry.isFile() && entry.parentPath.includes(`/${w.server.user}/`) && !entry.name.endsWith(".lock"),
        )
        .flatMap(({ parentPath, name }) => (readFileSync(join(parentPath, name), "utf8").includes(secret) ? name : []));
    const left = await w.withdraw("replace", id);
    expect([left.map(({ where }) => where), filesWithIt()]).toEqual([
      [`The file cc-${id}/history/archive_001/memory_diff.json`],
      ["memory_diff.json"],
    ]);
    expect(await w.alerts()).toMatchObject([{ kind: "secret-left" }]);
    expect([await w.withdraw("replace", id), filesWithIt(), await w.alerts()]).toEqual([[], [], []]);
  },
);
