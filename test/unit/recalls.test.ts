import fc from "fast-check";
import { expect, test } from "vitest";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { createRecallPoller } from "../../lib/memories/recalls.ts";
import { workingEngine } from "../../lib/recording/context.ts";
import { reclassifyNext } from "../../lib/store/migrations/format-6/reclassify.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, sessionEvents, textPart } from "../fakes/transcripts.ts";
import { answer2, eventsOf2, info2, prompt2, sessionEvents2 } from "../fakes/transcripts-2.ts";

const URI = "viking://user/default/memories/preferences/default/runner.md";
const element = (uri, text) =>
  `<memory uri="${uri}" type="preferences" score="0.99" detail="abstract">\n${text}\n</memory>`;
const CONTEXT = `<openviking-context>\n${element(URI, "- Uses vitest, as viking://user/default/memories/other.md says")}\n</openviking-context>`;
const tallies = async (k) => Object.fromEntries((await k.db.tallies.toArray()).map(({ uri, count }) => [uri, count]));

async function onService(...messages) {
  const service = createFakeEngine2();
  const k = await stepped({ service });
  const info = info2(k.now());
  await k.hearService(...sessionEvents2({ info, messages: messages.map((make) => make(k.now())) }));
  const asks = () => service.requests.filter((request) => request.includes("/rpc/"));
  return Object.assign(k, {
    id: info.id,
    service,
    asks,
    ask: createRecallPoller(k.ctx, (url) => workingEngine(k.ctx, url)),
  });
}

test.each([
  ["a part of its own", [textPart(CONTEXT, { synthetic: true }), "Which runner?"]],
  ["the prompt's text", `${CONTEXT}\nWhich runner?`],
  ["an older plugin's list", `<relevant-memories>\n- Uses vitest (${URI}).\n</relevant-memories> Which runner?`],
])("a recall in %s counts once, not in a fork's copy or an answer, and goes with its session", async (_, parts) => {
  const k = await stepped();
  const said = conversation(k.now(), 1, {}, () => [parts, CONTEXT]);
  const fork = conversation(said.info.time.created, 1, { time: { created: k.now() + 9, updated: k.now() + 9 } }, () => [
    parts,
    "Copied",
  ]);
  for (const _ of [1, 2]) await k.record(...sessionEvents(said), ...sessionEvents(fork));
  expect([await tallies(k), await k.db.recalls.count()]).toEqual([{ [URI]: 1 }, 2]);
  await k.commands.deleteSession(said.info.id, false);
  expect(await tallies(k)).toEqual({});
});

test("what an earlier release stored is searched for recalls", async () => {
  const k = await stepped();
  for (const _ of [1, 2])
    await k.record(...sessionEvents(conversation(k.now(), 2, {}, () => [`${CONTEXT} Go on`, "Yes"])));
  await Promise.all([
    k.db.recalls.clear(),
    k.db.tallies.clear(),
    k.db.meta.update("config", { "value.reclassifiedTo": "" }),
  ]);
  while (await reclassifyNext(k.db, k.now()));
  expect(await tallies(k)).toEqual({ [URI]: 4 });
});

test("the plugin is not asked about a prompt whose metadata holds its recall", async () => {
  const k = await onService((at) => ({ ...prompt2(at, "Which?"), metadata: { openviking: { context: [CONTEXT] } } }));
  await k.ask();
  expect([await tallies(k), k.asks()]).toEqual([{ [URI]: 1 }, []]);
});

test("the plugin is asked once about a session that has just run, never later, and its answer is in backups", async () => {
  const k = await onService(
    (at) => prompt2(at, "Which?", "msg_asked"),
    (at) => answer2(at, "Vitest"),
    (at) => ({
      ...prompt2(at, "And this?"),
      metadata: { openviking: { context: [element("viking://resources/a", "A")] } },
    }),
  );
  k.service.recalls = [{ messageID: "msg_asked", text: CONTEXT, sources: [URI] }, { messageID: 7 }];
  for (const _ of [1, 2]) await k.ask();
  await k.hearService(...eventsOf2(k.id, prompt2(k.now(), "Again?")));
  k.wait(600_000);
  await k.ask();
  expect([k.asks().length, await tallies(k)]).toMatchObject([1, { [URI]: 1 }]);
  const to = await stepped({ connected: false });
  for (const _ of [1, 2]) await restore(to, await backupOf(k));
  expect([await tallies(to), (await to.db.recalls.get([k.id, "msg_asked"])).text]).toEqual([await tallies(k), CONTEXT]);
});

test("without the plugin nothing is logged, and a plugin that fails is logged and asked again", async () => {
  const k = await onService((at) => prompt2(at, "Which?", "msg_asked"));
  k.service.intercept = () => Response.json({ _tag: "Failed" }, { status: 500 });
  expect(await k.ask()).toBeLessThan(Infinity);
  k.service.intercept = undefined;
  expect([await k.ask(), k.asks().length, k.codes().filter((code) => code.startsWith("recall"))]).toEqual([
    Infinity,
    2,
    ["recall.unknown"],
  ]);
});

test("each recalled item is read back with its address, whatever its text", () => {
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;");
  const text = fc
    .array(fc.constantFrom("a", "\n", '<\\memory uri="x">', "<\\/memory>", "viking://x", ">"))
    .map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string({ minLength: 1 }), text), { minLength: 1 }), (items) => {
      const context = items.map(([uri, said]) => element(escaped(uri), said)).join("\n");
      expect(MEMORY_SERVER.recalledIn(context)).toEqual(items.map(([uri, said]) => ({ uri, text: `\n${said}\n` })));
    }),
  );
});
