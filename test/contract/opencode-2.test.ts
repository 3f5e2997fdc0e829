// Runs Keptlog's background against the real OpenCode 2, and compares it with what the engine returns or sends to its
// model.

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { openCode2 } from "../../lib/sources/opencode/v2/source.ts";
import { speakerTextsIn } from "../../lib/transcript/blocks.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { exported } from "../fakes/files.ts";
import { modelView } from "../fakes/reading.ts";
import { answer2, info2, prompt2 } from "../fakes/transcripts-2.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { makeProject } from "../rig/opencode-home.ts";
import { scratch, until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";
import { recording } from "./recording.ts";

let model;
let engine;
beforeAll(async () => {
  model = await startModel();
  engine = await startEngine2(model);
});

const load = (into, file) =>
  into.api("POST", "/api/experimental/session/import", { ...file, location: { directory: into.project } });

describe.each(["real", "fake"])("pairing with the %s engine", (kind) => {
  test("a link gives one token, which reads and gets the next, and the old one stays good", async () => {
    const fake = createFakeEngine2();
    const url = kind === "real" ? engine.url : await fake.serve();
    const client = (password) => openCode2.server.connect({ url, username: "", password, timeoutMs: 9000, fetch });
    const path = new URL(await (kind === "real" ? engine : fake).pairingLink(url)).pathname;
    const unpaired = await client("");
    await expect(unpaired.version()).rejects.toMatchObject({ kind: "auth" });
    const token = await unpaired.pairing.redeem(path);
    for (const wrong of [path, `${path}x`])
      await expect(unpaired.pairing.redeem(wrong)).rejects.toMatchObject({ kind: "auth" });
    const paired = await client(token);
    expect(Math.round((paired.pairing.renewAt - Date.now()) / 86_400_000)).toBe(5);
    const renewed = await client(await paired.pairing.renew());
    expect([await renewed.version(), await paired.version()]).toEqual(["2.2.5", "2.2.5"]);
  });
});

test.each(["real", "fake"])("the %s engine has no recall to tell without the memory plugin", async (kind) => {
  const fake = createFakeEngine2();
  const [url, password] = kind === "real" ? [engine.url, engine.password()] : [await fake.serve(), fake.password];
  const client = await openCode2.server.connect({ url, username: "", password, timeoutMs: 30_000, fetch });
  expect(await client.recalls((await engine.session("No plugin")).id, engine.project)).toEqual([]);
});

test(
  "450 messages with one time and falling ids keep the engine's order, also when more follow",
  LONG_TEST,
  async () => {
    const k = await recording(engine);
    // These messages are dated in the future, so the next real one has an earlier time.
    const at = Date.now() + 3_600_000;
    const messages = Array.from({ length: 450 }, (_, i) =>
      (i % 2 ? answer2 : prompt2)(at, `Line ${i}`, `msg_tied${999 - i}`),
    );
    const info = info2(Date.now());
    await load(engine, { info, messages });
    const session = engine.resume(info.id);
    const expectSameOrder = async () =>
      expect.poll(() => k.ids(info.id)).toEqual((await session.said()).map(({ id }) => id));
    await expectSameOrder();
    await session.say("Heard");
    await expectSameOrder();
    await k.listenTo();
    for (let turn = 0; turn < 8; turn++) await session.say(`Missed ${turn}`);
    await k.listenTo(engine);
    await expectSameOrder();
  },
);

test("a fork, two compactions, an overflow and a revert send nothing twice, and the model's view is what the model got", async () => {
  const k = await recording(engine);
  const session = await engine.session("Long");
  const turn = (n, ...first) => session.say(`Ask-${n} ${EXTRACTION.empty}`, ...first, { text: `Reply-${n}` });
  const compact = () => session.post("/compact").then(session.idle);
  for (const step of [() => turn(1), () => turn(2), compact, () => turn(3), compact, () => turn(4)]) await step();
  await turn(5, { status: 400, error: { message: "Prompt is too long", code: "context_length_exceeded" } });
  await turn(6);
  await session.post("/revert/stage", { messageID: (await session.said()).at(-2).id });
  await turn(7);
  const words = (turns) => turns.flatMap((n) => [`Ask-${n} ${EXTRACTION.empty}`, `Reply-${n}`]);
  expect(await k.deliver(session)).toEqual(words([1, 2, 3, 4, 5, 7]));

  const full = await k.full(session.id);
  expect(full.filter(({ message }) => message.compaction).length).toBe(3);
  const seen = (await modelView(k, session.id)).flatMap(({ blocks }) => speakerTextsIn(blocks)).join();
  const marks = (text) => text.match(/(Ask|Reply)-\d/g);
  expect(marks(seen).slice(0, -1)).toEqual(marks(model.lastRequest()));

  const fork = engine.resume((await session.post("/fork")).data.id);
  await fork.say(`Ask-8 ${EXTRACTION.empty}`, { text: "Reply-8" });
  expect(await k.deliver(fork)).toEqual(words([8]));
});

test.each(["heard", "missed"])("a session that left a local project stays local, if the move was %s", async (how) => {
  const secret = makeProject(join(scratch("work"), "secret"));
  const k = await recording(...(how === "heard" ? [engine] : []));
  await k.commands.saveSettings({ localProjects: [secret] });
  const session = await engine.session("Moving", secret);
  await session.say("Said in private");
  await session.post("/move", { directory: engine.project }).then(session.idle);
  await session.say("Said after the move");
  await k.listenTo(engine);
  expect(await k.deliver(session)).toEqual([]);
  await expect.poll(async () => (await k.session(session.id)).directory).toBe(engine.project);
  expect((await k.session(session.id)).movedFrom).toEqual([secret]);
  await k.commands.saveSettings({ localProjects: [] });
  expect(await k.deliver(session)).toHaveLength(4);
});

test("a rename, archiving and a deletion are recorded as they happen", async () => {
  const k = await recording(engine);
  await k.commands.saveSettings({ delays: { catchUpMs: 3_600_000 } });
  const session = await engine.session("Before");
  await session.say("Hello");
  await engine.api("PATCH", `/api/session/${session.id}`, { title: "After", archived: true });
  await expect.poll(async () => (await k.session(session.id))?.about).toMatchObject({ title: "After", archived: true });
  await engine.api("DELETE", `/api/session/${session.id}`);
  await expect.poll(async () => (await k.session(session.id)).counts).toMatchObject({ local: 2, pending: 0 });
});

describe("on an engine of its own", () => {
  let own;
  beforeEach(async () => {
    own = await startEngine2(model);
    onTestFinished(() => own.stop());
  });

  test("our export goes into another engine as the first gave it", LONG_TEST, async () => {
    const k = await recording(own);
    const session = await own.session("Counted");
    const file = join(own.project, "README.md");
    model.script("Look around", { text: "All fine.", promptTokens: 777 });
    const steps = [
      own.tools.subagent("Look", "Look around"),
      own.tools.edit(file, "App", "Shop"),
      own.tools.shell("exit 2"),
    ];
    await session.say("Work", ...steps.map((call) => ({ reasoning: "Hm.", tools: [call] })), { text: "Done." });
    const picture = {
      uri: "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
      name: "dot.png",
    };
    await session
      .post("/prompt", { text: "See ACME-4711", files: [picture, { uri: `file://${file}` }] })
      .then(session.idle);
    await session.post("/compact").then(session.idle);
    await session.post("/shell", { command: "echo mine" });
    const fork = own.resume((await session.post("/fork")).data.id);
    await fork.say("More");
    for (const each of [session, fork]) await k.deliver(each);

    const path = join(scratch("export"), "session.json");
    writeFileSync(path, (await exported(k, { ids: [session.id], format: "json" })).text);
    await engine.cli("session", "import", path);
    expect(await engine.resume(session.id).messages()).toEqual(await session.messages());
    await engine.api("DELETE", `/api/session/${session.id}`);

    await k.commands.saveSettings({ maskPatterns: ["ACME-\\d+"] });
    await load(
      engine,
      JSON.parse((await exported(k, { ids: [session.id], format: "json", mask: { secrets: [] } })).text),
    );
    expect(JSON.stringify(await engine.resume(session.id).messages())).toContain("See <masked>");
  });

  test("250 roots and 600 children are imported, and no project's plugin is started", LONG_TEST, async () => {
    const project = makeProject(scratch("quiet"));
    const started = join(project, "started");
    mkdirSync(join(project, ".opencode/plugins"), { recursive: true });
    const plugin = `import { writeFileSync } from "node:fs"; export default { id: "tell", async setup() { writeFileSync(${JSON.stringify(started)}, ""); } };`;
    writeFileSync(join(project, ".opencode/plugins/tell.js"), plugin);
    const create = async (more) =>
      (await own.api("POST", "/api/session", { location: { directory: project }, ...more })).data.id;
    const roots = await Promise.all(Array.from({ length: 250 }, () => create()));
    await Promise.all(Array.from({ length: 600 }, (_, i) => create({ parentID: roots[i % 250] })));
    await own.stop();
    rmSync(started, { force: true });
    await own.start();

    const k = await recording(own);
    await k.importHistory();
    await k.commands.verify(roots[0]);
    const loaded = (await own.api("GET", "/api/debug/location")).filter(({ directory }) => directory === project);
    expect([await k.db.sessions.count(), existsSync(started), loaded]).toEqual([850, false, []]);
    // The plugin does start once the user works in that project.
    await own.resume(roots[0]).say("Hello");
    await until("the plugin", () => existsSync(started));
  });
});
