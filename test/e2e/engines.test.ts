import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { createFakeEngine, frame } from "../fakes/engine.ts";
import { conversation, sessionEvents } from "../fakes/transcripts.ts";
import { startEngine } from "../rig/engine.ts";
import { startModel } from "../rig/model.ts";
import { fill, press, text } from "../rig/page.ts";
import { freePort, until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

let model;
let plain;
let locked;
beforeAll(async () => {
  model = await startModel();
  [plain, locked] = await Promise.all([
    startEngine(model),
    startEngine(model, { username: "dev", password: "pässwörd 密" }),
  ]);
});

test("250 roots and 600 children, many with equal times, are imported when asked, across a restart", {
  ...LONG_TEST,
  timeout: 480_000,
}, async () => {
  const engine = await startEngine(model);
  onTestFinished(() => engine.stop());
  const create = (body) => engine.api("POST", "/session", body);
  const roots = await Promise.all(Array.from({ length: 250 }, (_, i) => create({ title: `Root ${i}` })));
  await Promise.all(Array.from({ length: 600 }, (_, i) => create({ parentID: roots[i % 250].id })));
  await engine.cli(
    "db",
    "UPDATE session SET time_updated = time_updated / 1000 * 1000 - 5000, time_created = time_updated / 1000 * 1000 - 5000",
  );
  const ext = await launchForTest("chromium", { defaults: { engine: engine.url } });
  const options = await ext.open("options.html");
  const listed = await engine.api("GET", "/experimental/session?limit=5000");
  expect(new Set(listed.map(({ time }) => time.updated)).size).toBeLessThan(100);
  await expect.poll(() => text(options, "#engines")).toContain("Recording from OpenCode");
  await press(options, "Import history");
  await expect.poll(() => text(options, "#history")).toContain("runs that project's plugins");
  expect(await ext.rows("sessions")).toEqual([]);
  await press(options, `Import ${listed.length} sessions`);
  await expect.poll(() => text(options, "#history")).toMatch(/[1-9]\d* of 85\d sessions/);
  await ext.killBackground();
  await ext.commands.wake();
  await expect
    .poll(() => text(options, "#history"), { timeout: 420_000 })
    .toContain(`Imported ${listed.length} of ${listed.length} sessions.`);
  expect((await ext.rows("sessions")).filter((session) => session.parentId)).toHaveLength(600);
});

inEachBrowser("engines", (name) => {
  let ext;
  let options;
  const titles = async () => (await ext.rows("sessions")).map((session) => session.info?.title);
  beforeEach(async () => {
    ext = await launchForTest(name, { defaults: { engine: plain.url } });
    options = await ext.open("options.html");
  });

  test("each way in which an engine can fail has its own message and remedy", async () => {
    const port = await freePort();
    const cases = [
      [`localhost:${port}`, `opencode --port ${port}`],
      [locked.url, "refuses the user name or password"],
      [`${plain.url}/not-here`, "is not an OpenCode server"],
    ];
    for (const [address, message] of cases) {
      await fill(options, "OpenCode address", address);
      await press(options, "Test", "#engines");
      await expect.poll(() => text(options, "#engines")).toContain(message);
    }
    await ext.commands.saveEngines([{ url: plain.url.replace("127.0.0.1", "engine.test"), username: "" }]);
    const popup = await ext.open("popup.html");
    await expect.poll(() => text(popup, ".verdict")).toMatch(/does not let Keptlog reach.*Allow access/);
  });

  test(
    "two engines are recorded at once, one with a user name and password, which only storage.local holds",
    LONG_TEST,
    async () => {
      await fill(options, "OpenCode address", plain.url);
      await press(options, "Add an address");
      for (const [field, value] of [
        ["OpenCode address", locked.url],
        ["User name", "dev"],
        ["Password", "pässwörd 密"],
      ])
        await fill(options, field, value, "[aria-label='OpenCode 2']");
      await press(options, "Save addresses");
      await expect.poll(() => text(options, "[data-connection=engine]")).toContain("2 of 2");
      await Promise.all([plain.session(`Plain ${name}`), locked.session(`Locked ${name}`)]);
      await expect.poll(titles).toEqual(expect.arrayContaining([`Plain ${name}`, `Locked ${name}`]));
      for (const table of ["meta", "logs", "engines"])
        expect(JSON.stringify(await ext.rows(table))).not.toContain("pässwörd");
    },
  );

  test(
    "80 MB of diffs are left out, a frame past the limit is skipped, and the stream goes on",
    LONG_TEST,
    async () => {
      const engine = createFakeEngine();
      await ext.commands.saveEngines([{ url: await engine.serve(), username: "" }]);
      await until("the stream", engine.listeners);
      const session = conversation(Date.now(), 1);
      session.messages[0].info.summary = { diffs: [{ file: "big", after: "x".repeat(80_000_000) }] };
      engine.write(frame("message.updated", { padding: "x".repeat(135_000_000) }));
      engine.emit(...sessionEvents(session));
      const recorded = async () => (await ext.messages()).filter(({ sessionId }) => sessionId === session.info.id);
      await expect.poll(recorded).toMatchObject([{ preview: "Prompt 0" }, { state: "pending" }]);
      expect((await ext.bodies()).filter(({ messageId }) => messageId === session.messages[0].info.id)).toMatchObject([
        { info: { summary: { diffs: [] } } },
      ]);
      expect((await ext.rows("logs")).filter(({ code }) => code === "stream.too-large")).toHaveLength(1);
      expect(engine.requests.filter((path) => path === "/global/event")).toHaveLength(1);
    },
  );
});
