// Scenarios of problems between Keptlog and an engine.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { firstSteps } from "../../lib/status/first-steps.ts";
import { createFakeEngine, frame } from "../fakes/engine.ts";
import { event } from "../fakes/transcripts.ts";
import { askingProject } from "../rig/agent-requests.ts";
import { until } from "../rig/process.ts";
import { breaking, refusal } from "./world.ts";

const DAY_MS = 86_400_000;

function outage(name, code, remedyWords, fault, words, delays) {
  return {
    name,
    codes: { [code]: remedyWords },
    delays,
    async run(w) {
      const mend = breaking(w.toEngine, /./, fault);
      w.toEngine.cut();
      await w.bad(words);
      await w.logged(code);
      expect(await w.k.logs("engine.unreachable")).toEqual([]);
      mend();
    },
  };
}

/** The instructions of the first steps that are not done yet. */
const toDo = async (w) =>
  firstSteps(await w.overview()).flatMap(({ id, done, todo }) =>
    done ? [] : `${id}: ${todo.command ?? todo.sentence}`,
  );

async function finishFirstSteps(w) {
  await w.commands.connectMemory(w.memoryLogin);
  await expect.poll(() => toDo(w)).toEqual(["committed: Say something to your agent."]);
  await w.talk();
  expect(await toDo(w)).toEqual([expect.stringContaining("Press Flush now")]);
  await w.commands.flush();
  await expect.poll(async () => firstSteps(await w.overview())).toEqual([]);
}

export const EITHER_ENGINE = [
  outage("it answers 500", "engine.failing", /restart it/, refusal(500), /is running, but.*answered 500/),
  outage("it hangs", "engine.failing", /restart it/, { kind: "hang" }, /is running, but.*did not answer in time/, {
    requestMs: 1500,
  }),
  {
    name: "it does not list its sessions",
    async run(w) {
      const mend = breaking(w.toEngine, /session\?/, refusal(500));
      await w.bad(/does not list them.*answered 500/);
      mend();
    },
  },
  {
    name: "one session cannot be read, which dismissing does not make good",
    codes: { "read.failed": /tried again/ },
    alerts: ["unreadable"],
    delays: { retryMs: 30_000, retryMaxMs: 30_000 },
    async run(w) {
      const session = await w.talk("Broken");
      const mend = breaking(w.toEngine, new RegExp(`${session.id}/message`), refusal(500));
      const { remedy, key } = await w.alert("unreadable", /^Broken: cannot be read.*answered 500/);
      await w.deliver("Another goes on");
      await w.commands.dismiss([key]);
      expect(activeAlerts(await w.overview())).toEqual([]);
      await w.bad(/^Broken: cannot be read/);
      mend();
      expect(remedy.kind).toBe("read again");
      await w.commands.readAgain(remedy.sessionId);
      await expect.poll(async () => (await w.verdict()).level, { timeout: 20_000 }).toBe("ok");
    },
  },
];

export const ENGINE_1 = [
  {
    name: "the first steps tick themselves",
    setsUp: true,
    async run(w) {
      await w.commands.saveEngines([w.login]);
      await expect.poll(() => toDo(w)).toEqual([expect.stringMatching(/^server/), expect.stringMatching(/^committed/)]);
      expect(firstSteps(await w.overview()).map(({ note }) => note)).toContain("OpenCode 1 needs no pairing");
      await finishFirstSteps(w);
    },
  },
  {
    name: "a project's config is broken",
    codes: { "read.failed": /config and plugins, then restart/ },
    async run(w) {
      const directory = askingProject();
      const session = await w.engine.session("Bad config", directory);
      await session.say(w.prompt());
      const file = join(directory, "opencode.json");
      writeFileSync(file, "{ not json");
      await w.engine.api("POST", `/instance/dispose?directory=${encodeURIComponent(directory)}`);
      await w.alert("unreadable", /^Bad config: cannot be read.*ConfigJsonError/);
      rmSync(file);
      await w.engine.stop();
      await w.engine.start();
      await w.commands.readAgain(session.id);
    },
  },
  {
    name: "the address is the memory server's",
    codes: { "engine.wrong-server": /Correct the address/ },
    async run(w) {
      await w.commands.saveEngines([{ url: w.toMemory.url, username: "" }]);
      expect((await w.bad(/not an OpenCode server/)).remedy.section).toBe("engines");
      await w.commands.saveEngines([w.login]);
    },
  },
  {
    name: "the browser takes its leave to reach both servers away",
    codes: { "engine.permission": /allow access/, "memory.permission": /allow access/ },
    async run(w) {
      const mends = [w.toEngine, w.toMemory].map((proxy) => breaking(proxy, /./, { kind: "lose-request" }));
      w.permitted = false;
      w.toEngine.cut();
      await Promise.all([w.logged("engine.permission"), w.logged("memory.permission")]);
      expect((await w.bad(/does not let Keptlog reach/)).remedy).toEqual({ kind: "allow", url: w.toEngine.url });
      w.permitted = true;
      for (const mend of mends) mend();
    },
  },
  {
    name: "a session runs on the second runtime",
    codes: { "session.not-recordable": /session routes/ },
    alerts: ["unrecordable"],
    async run(w) {
      const location = { directory: w.engine.project };
      const { id } = (await w.engine.api("POST", "/api/session", { location })).data;
      await w.engine.api("POST", `/api/session/${id}/prompt`, { prompt: { text: w.prompt() } });
      await w.alert("unrecordable", /not recorded in full.*second runtime/);
      await w.engine.resume(id).say(w.prompt());
    },
  },
  {
    name: "an attachment is past the limit",
    codes: { "stream.too-large": /smaller files/ },
    options: { limit: 100_000 },
    async run(w) {
      const session = await w.engine.session("Huge");
      const file = { type: "file", mime: "text/plain", url: `data:text/plain;base64,${btoa("word ".repeat(30_000))}` };
      await session.post("/message", { parts: [{ type: "text", text: w.prompt() }, file] });
      await w.logged("stream.too-large");
      await w.deliver("Smaller");
    },
  },
  {
    name: "a session is deleted in the engine, which ends its need",
    codes: { "session.deleted": "" },
    async run(w) {
      const session = await w.engine.session("Gone");
      await session.say(w.prompt(), { status: 401 });
      await w.alert("run-failed", /^Gone/);
      await w.engine.api("DELETE", `/session/${session.id}`);
    },
  },
  {
    // No tested version of OpenCode can be made to send these.
    name: "a later version sends what is malformed, unknown, or about no session",
    codes: {
      "engine.untested": "",
      "stream.unknown-event": "",
      "stream.malformed": /read again/,
      "engine.error": /own log/,
    },
    async run(w) {
      const later = createFakeEngine();
      later.intercept = (url) =>
        url.endsWith("/health") ? Response.json({ healthy: true, version: "1.99.0" }) : undefined;
      await w.commands.saveEngines([{ url: await later.serve(), username: "" }]);
      await until("the stream", later.listeners);
      later.write(`data: {\n\n${frame("weather.changed")}`);
      later.emit(
        event("session.error", { error: { data: { message: "A plugin failed" } } }),
        event("server.heartbeat"),
      );
      await w.logged("stream.unknown-event");
    },
  },
];

export const ENGINE_2 = [
  {
    name: "the first steps tick themselves, from an engine that is not paired",
    codes: { "engine.auth": /pair OpenCode 2/, "engine.paired": "" },
    setsUp: true,
    async run(w) {
      await w.commands.saveEngines([{ ...w.login, password: "" }]);
      await w.bad(/is not paired with Keptlog/);
      expect((await toDo(w))[0]).toBe("paired: opencode pair");
      await w.commands.pair(await w.engine.pairingLink(w.toEngine.url));
      await finishFirstSteps(w);
    },
  },
  {
    name: "a pairing is about to lapse, and cannot be renewed",
    codes: { "engine.not-renewed": /pair again/ },
    alerts: ["pairing"],
    async run(w) {
      // A real token lasts 30 days. To test one with three days left, the proxy adds the password to each request.
      w.engineHeaders.authorization = `Basic ${btoa(`opencode:${w.login.password}`)}`;
      const mend = breaking(w.toEngine, /^POST \/api\/pair/, refusal(500));
      const password = `${Math.floor((Date.now() + 3 * DAY_MS) / 1000)}.${"t".repeat(43)}`;
      await w.commands.saveEngines([{ ...w.login, password }]);
      const { remedy } = await w.alert("pairing", /^OpenCode 2 at .*lapses on .*could not be renewed/);
      expect(remedy).toMatchObject({ section: "engines", label: "Pair again" });
      mend();
      delete w.engineHeaders.authorization;
      await w.commands.pair(await w.engine.pairingLink(w.toEngine.url));
    },
  },
  {
    name: "the plugin cannot be asked what it recalled",
    codes: { "recall.unknown": /asked again/ },
    async run(w) {
      const mend = breaking(w.toEngine, /\/api\/rpc\//, refusal(500));
      await w.talk();
      await w.logged("recall.unknown");
      mend();
    },
  },
];
