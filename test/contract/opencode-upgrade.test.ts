// The real upgrade from OpenCode 1 to 2, with version 1 left running on the same session ids.

import { expect, test } from "vitest";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { exported } from "../fakes/files.ts";
import { startEngine } from "../rig/engine.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";
import { memory, recording } from "./recording.ts";

const RECALLED = "<openviking-context>Likes tea</openviking-context>";
const FIRST = `First ${EXTRACTION.empty}`;

test("nothing is sent twice, nothing is lost, and each engine answers only for what it wrote", LONG_TEST, async () => {
  const model = await startModel();
  const one = await startEngine(model);
  const k = await recording(one);
  const old = await one.session("Carried over");
  model.script(FIRST, { text: "Looking.", tools: [one.tools.shell("echo hi")] }, { text: "Seen." });
  const parts = [
    { type: "text", text: FIRST },
    { type: "text", text: "and second" },
    { type: "text", text: RECALLED, synthetic: true },
    { type: "file", mime: "text/plain", filename: "README.md", url: `file://${one.project}/README.md` },
  ];
  await old.post("/message", { parts });
  await old.post("/summarize", { providerID: "lab", modelID: "scripted" });
  await old.start("Killed", { text: "Only we hold this and not the rest", holdAfter: 4 });
  await expect.poll(() => k.words(old.id)).toContain("Only we hold this ");
  await one.stop();
  await one.start();
  await old.say("Go on", { text: "Going on." });
  const sent = [
    FIRST,
    "and second",
    "Looking.",
    "bash",
    "Seen.",
    "Killed",
    "Only we hold this ",
    "Going on.",
  ].toSpliced(7, 0, "Go on");
  expect(await k.deliver(old)).toEqual(sent);

  // Keptlog misses the end of one answer, and version 1 has a staged revert that the upgrade discards.
  const cut = await one.session("Cut short");
  let finish;
  const resume = new Promise((resolve) => (finish = resolve));
  const turn = cut.say(`Cut ${EXTRACTION.empty}`, { text: "Half of it and the rest", holdAfter: 3, resume });
  const undone = await one.session("Undone");
  await undone.say("Taken back");
  await undone.post("/revert", { messageID: (await undone.said())[0].id });
  await expect.poll(() => k.words(cut.id)).toContain("Half of it ");
  await expect.poll(async () => (await k.session(undone.id))?.counts.local).toBe(2);
  await k.listenTo();
  finish();
  await turn;

  const two = await startEngine2(model, { home: one.home, project: one.project });
  await k.listenTo(two);
  expect(await k.deliver(two.resume(cut.id))).toEqual([`Cut ${EXTRACTION.empty}`, "Half of it and the rest"]);
  await two.resume(undone.id).say(`Anew ${EXTRACTION.empty}`, { text: "Fresh." });
  expect(await k.deliver(two.resume(undone.id))).toEqual([`Anew ${EXTRACTION.empty}`, "Fresh."]);

  await k.listenTo(one, two);
  const carried = two.resume(old.id);
  for (const [session, text] of [
    [carried, "In two"],
    [old, "In one"],
    [carried, "In two again"],
  ]) {
    await session.say(text, { text: `Re: ${text}` });
    sent.push(text, `Re: ${text}`);
    expect(await k.deliver(session)).toEqual(sent);
  }
  await k.commands.verify(old.id);
  const full = await k.full(old.id);
  expect(full.filter(({ message }) => message.removedAt)).toEqual([]);
  expect(full.flatMap(({ blocks }) => blocks.filter(({ type }) => type === "recalled"))).toHaveLength(1);
  expect(verdictOf(await readOverview(k.db)).level).toBe("ok");
  await k.catchUpRounds(one, two);
  const { info } = await until("the last read", () =>
    k.session(old.id).then((session) => !session.unreadSince && session),
  );
  await k.catchUpRounds(one, two);
  expect((await k.session(old.id)).info).toEqual(info);

  // An install that has seen only version 2.
  const fresh = await recording(two);
  await fresh.importHistory();
  await fresh.commands.choose(old.id, "send");
  expect(await fresh.deliver(carried)).toEqual(sent);
  await fresh.commands.verify(old.id);
  expect((await fresh.session(old.id)).counts).toMatchObject({ committed: 10, pending: 0, sendable: 0 });
  expect(verdictOf(await readOverview(fresh.db)).level).toBe("ok");
  fresh.stop();

  // Our export holds both versions' messages, and goes into version 2.
  const third = await startEngine2(model);
  const file = JSON.parse((await exported(k, { ids: [old.id], format: "json" })).text);
  await third.api("POST", "/api/experimental/session/import", { ...file, location: { directory: third.project } });
  const imported = (await third.resume(old.id).said()).flatMap(({ holds }) => holds);
  expect(imported).toEqual([`${FIRST}\n\nand second`, "Looking.", expect.stringMatching(/^call_/), ...sent.slice(4)]);

  // Deleting the session in version 1 must not affect the messages that version 2 wrote.
  await carried.say("Before the clean-up", { text: "Still here." });
  await one.api("DELETE", `/session/${old.id}`);
  await expect.poll(async () => (await k.session(old.id)).deletedIn).toEqual(["opencode-1"]);
  await one.stop();
  expect(await k.deliver(carried)).toEqual([...sent, "Before the clean-up", "Still here."]);
  await expect.poll(async () => (await readOverview(k.db)).unused.map(({ url }) => url)).toEqual([one.url]);
  expect([verdictOf(await readOverview(k.db)).level, (await k.session(old.id)).deletedAt]).toEqual(["ok", undefined]);
  expect(new Set(await memory.archivedIds(`oc-${old.id}`)).size).toBe((await memory.archived(`oc-${old.id}`)).length);
});
