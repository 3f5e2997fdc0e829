// Scenarios of problems with delivery to the memory server.
import { expect } from "vitest";
import { batchOf, stagesOf } from "../../lib/log/batch.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { getMeta } from "../../lib/store/core/meta.ts";
import { readUnflushed } from "../../lib/store/status/overview.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { askingProject } from "../rig/agent-requests.ts";
import { until } from "../rig/process.ts";
import { isAppend } from "../rig/proxy.ts";
import { breaking, refusal } from "./world.ts";

const APPEND = /messages\/batch/;

export const append = (w, name, parts) =>
  w.memory.api("POST", `/sessions/${name}/messages/batch`, { messages: [{ role: "assistant", parts }] });

const outage = (name, code, remedyWords, fault, words, delays) => ({
  name,
  codes: { [code]: remedyWords, "memory.connected": "" },
  delays,
  async run(w) {
    const session = await w.talk();
    const mend = breaking(w.toMemory, /./, fault);
    await w.bad(words);
    await w.commands.flush();
    expect(await readUnflushed(w.db)).toMatchObject([{ reason: "waiting for the memory server" }]);
    mend();
    await w.committed(session.id);
  },
});

async function repairVault(w, remedy) {
  expect(remedy).toMatchObject({ section: "memory", label: "See the cure" });
  for (const { key } of (await getMeta(w.db, "vault")).findings) await w.commands.repairVault(key);
}

export const DELIVERY = [
  {
    name: "one batch can be followed from queued to extracted, past requests that fail",
    codes: {
      "flush.queued": "",
      "session.linked": "",
      "delivery.failed": /tried again/,
      "delivery.sent": "",
      "delivery.committed": "",
      "extraction.unknown": /asked again/,
      "extraction.done": "",
    },
    async run(w) {
      const stages = async (batch) => stagesOf(batch, (await w.k.logs()).reverse()).map(({ state }) => state);
      const session = await w.talk();
      breaking(w.toMemory, APPEND, refusal(503));
      await w.commands.flush();
      await w.bad(/A delivery of “Fix login” failed.*503/);
      const batch = batchOf((await w.logged("delivery.failed"))[0]);
      expect(await stages(batch)).toEqual(["reached", "failed", "ahead", "ahead"]);
      const mend = breaking(w.toMemory, /fs\/ls.*archive_001/, refusal(500));
      await w.logged("extraction.unknown");
      mend();
      await w.turn(session);
      await w.commands.flush();
      await w.logged("extraction.done", 2);
      expect(await stages(batch)).toEqual(Array(4).fill("reached"));
      const own = (await w.k.logs()).filter((row) => batchOf(row) === batch && row.level === "info");
      expect(own.sort((a, b) => a.time - b.time).map(({ code }) => code)).toEqual([
        "flush.queued",
        "delivery.sent",
        "delivery.committed",
        "extraction.done",
      ]);
    },
  },
  outage("the server answers 500", "memory.failing", /restart it/, refusal(500), /is running, but fails.*500/),
  outage(
    "the server hangs",
    "memory.failing",
    /restart it/,
    { kind: "hang" },
    /is running, but fails.*did not answer/,
    { requestMs: 3000 },
  ),
  outage(
    "something else answers at its address",
    "memory.wrong-server",
    /Correct the address/,
    { kind: "answer", status: 200, headers: { "content-type": "text/html" } },
    /not an OpenViking server/,
  ),
  {
    name: "the server takes us for another user",
    codes: { "memory.other-user": /Connect again/ },
    async run(w) {
      w.identity["x-openviking-user"] += "b";
      await w.bad(/another user/);
      await w.commands.connectMemory(w.memoryLogin, "all");
    },
  },
  {
    name: "the server accepts a batch, and drops it",
    codes: { "delivery.unproven": /sent again/ },
    async run(w) {
      const session = await w.talk();
      const mend = breaking(w.toMemory, APPEND, { kind: "answer", status: 200, body: { status: "ok", result: {} } });
      await w.commands.flush();
      await w.bad(/archives do not show them/);
      mend();
      await w.committed(session.id);
    },
  },
  {
    name: "the server keeps rejecting one message in each of two sessions",
    codes: { "delivery.blocked": /skip the message/ },
    alerts: ["blocked"],
    async run(w) {
      const sessions = [await w.talk("First", w.prompt("Poison")), await w.talk("Second", w.prompt("Poison"))];
      w.toMemory.fault = (seen) => (isAppend(seen) && seen.body.includes("Poison") ? refusal(400) : undefined);
      await w.commands.flush();
      await expect
        .poll(async () =>
          activeAlerts(await w.overview())
            .map(({ subject }) => subject)
            .sort(),
        )
        .toEqual(["First", "Second"]);
      await w.alert("blocked", /rejects one message/);
      const alerts = activeAlerts(await w.overview());
      await w.commands.dismiss(alerts.map(({ key }) => key));
      await w.bad(/rejects one message/);
      for (const { remedy } of alerts) await w.commands.choose(remedy.sessionId, "skip", [remedy.messageId]);
      for (const { id } of sessions) await w.committed(id);
    },
  },
  {
    name: "the plugin writes to a session's memory",
    codes: { "session.foreign": /Continue from here/ },
    alerts: ["mismatch"],
    async run(w) {
      const session = await w.talk();
      await append(w, `oc-${session.id}`, [{ type: "text", text: w.prompt("Captured") }]);
      await w.commands.flush();
      const { remedy } = await w.alert("mismatch", /^Fix login: something else writes/);
      await w.commands.accept(remedy.sessionId);
      await w.committed(session.id);
    },
  },
  {
    name: "the server is emptied",
    codes: {
      "memory.replaced": /until you ask/,
      "verify.mismatch": /Open the session/,
      "verify.failed": /Verify/,
      "verify.ok": "",
    },
    async run(w) {
      const { id } = await w.deliver();
      await w.logged("extraction.done");
      await w.memory.api("DELETE", `/sessions/oc-${id}`);
      await w.memory.api("DELETE", `/fs?uri=viking://user/${w.identity["x-openviking-user"]}/keptlog/lease.json`);
      await w.alert("mismatch", /has lost/);
      await w.commands.repair(id);
      await w.committed(id);
      const mend = breaking(w.toMemory, /history/, refusal(500));
      await expect(w.commands.verify(id)).rejects.toThrow("500");
      mend();
      await w.commands.verify(id);
    },
  },
  {
    name: "the server spoils each new memory session",
    codes: { "session.torn": /nothing to do/, "session.barren": /Retry/ },
    async run(w) {
      const { id } = await w.talk();
      const whole = new Set(["", "__g2", "__g3"].map((suffix) => `oc-${id}${suffix}`));
      w.toMemory.fault = () => {
        for (const name of whole) if (w.memory.hasMade(name) && whole.delete(name)) w.memory.tear(name);
      };
      await w.commands.flush();
      await w.alert("mismatch", /spoils every new place/);
      await w.commands.retry(id);
      await w.committed(id);
    },
  },
  {
    name: "the vault takes a word for a secret, and cannot be read for a while",
    codes: { "vault.unread": /tried again/, "vault.word": /settings offer the cure/, "vault.healed": "" },
    alerts: ["vault-word"],
    async run(w) {
      const mend = breaking(w.toMemory, /privacy-configs/, refusal(500));
      await w.deliver("Types", w.prompt("password: string;"));
      await w.logged("vault.unread");
      mend();
      await repairVault(w, (await w.alert("vault-word", /“string”/)).remedy);
    },
  },
  {
    name: "the vault holds a value twice",
    codes: { "vault.jammed": /settings offer the cure/ },
    async run(w) {
      const tool_input = { password: "db_host_17", token: "db_host_17" };
      await append(w, "other", [{ type: "tool", tool_id: "1", tool_name: "login", tool_input, tool_output: "" }]);
      const { id } = await w.talk("Deploy", w.prompt("Use db_host_17"));
      await w.commands.flush();
      await w.logged("vault.jammed");
      await repairVault(w, (await w.alert("blocked", /^Deploy: .*holds one value twice/)).remedy);
      await w.committed(id);
    },
  },
  {
    name: "the engine does not say which project a session is in",
    alerts: ["in-doubt"],
    async run(w) {
      await w.commands.saveSettings({ localProjects: ["/work/secret"] });
      breaking(w.toEngine, /\/project/, refusal(500));
      const session = await w.talk("Unknown", w.prompt(), askingProject());
      await w.commands.flush(session.id);
      const { remedy } = await w.alert("in-doubt", /^Unknown: waits/);
      await w.commands.choose(remedy.sessionId, "send", []);
      await w.committed(session.id);
    },
  },
  {
    name: "a second install imports history that the server has already",
    codes: { "history.started": "", "history.finished": "", "session.adopted": "" },
    async run(w) {
      const session = await w.talk("Known", w.prompt(), askingProject());
      await w.commands.flush(session.id);
      const { directory } = await until(
        "the commit",
        async () => (await w.k.logs("delivery.committed")).length && w.session(session.id),
      );
      w.close();
      [w.db, w.k] = [newDatabase(), undefined];
      await w.open();
      await w.setUp();
      await w.commands.importHistory([directory]);
      await w.logged("history.finished");
      await w.commands.choose(session.id, "send");
      await w.logged("session.adopted");
    },
  },
];
