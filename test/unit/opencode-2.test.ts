import { Dexie } from "dexie";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEPTH, readSession } from "../../lib/recording/read-session.ts";
import { readSessionFile } from "../../lib/sources/import/read-file.ts";
import { createFrameReader } from "../../lib/sources/opencode/v2/events.ts";
import { interpret } from "../../lib/sources/registry.ts";
import { byPosition } from "../../lib/transcript/ids.ts";
import { placeInOrder } from "../../lib/transcript/order.ts";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { backupOf, exported, importText, restore, sample } from "../fakes/files.ts";
import { find } from "../fakes/reading.ts";
import { RECORDINGS_2 } from "../fakes/recordings.ts";
import { json } from "../fakes/server.ts";
import { stepped } from "../fakes/stepped.ts";
import { event } from "../fakes/transcripts.ts";
import { answer2, created2, event2, eventsOf2, idle2, info2, prompt2 } from "../fakes/transcripts-2.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { slowRuns } from "../tags.ts";

/** One session of the service, which `say` adds to. */
async function withSession(more = {}) {
  const service = createFakeEngine2();
  const k = await stepped({ service });
  const file = { info: info2(k.now(), more), messages: [] };
  const { id } = file.info;
  service.load(file);
  function store(...messages) {
    file.messages.push(...messages);
    file.info.time.updated = k.now();
  }
  return Object.assign(k, {
    id,
    file,
    service,
    store,
    async say(...messages) {
      store(...messages);
      await k.hearService(...messages.flatMap((message) => eventsOf2(id, message)));
    },
    async sent() {
      await k.flush(id);
      return k.memory.archived(`oc-${id}`).flatMap((row) => row.parts.map((part) => part.text));
    },
  });
}

describe("order", () => {
  const times = fc.array(fc.integer({ min: 0, max: 6 }), { minLength: 1, maxLength: 70 });
  const isRising = (positions) =>
    positions.every((position, i) => i === 0 || byPosition(positions[i - 1], position) < 0);

  test("placing keeps any sequence, and leaves alone one that is in order", () => {
    const property = fc.property(times, fc.option(fc.integer({ min: 0, max: 6 })), (orders, bound) => {
      const before = bound === null ? undefined : { id: "", order: 1e12 + bound };
      const placed = placeInOrder(
        orders.map((order, i) => ({ id: `m${99 - i}`, order: 1e12 + order })),
        undefined,
        before,
      );
      expect(isRising(before ? [...placed, before] : placed)).toBe(true);
      expect(placeInOrder(structuredClone(placed), undefined, before)).toEqual(placed);
    });
    fc.assert(property);
  });

  test("is the engine's whatever the times and ids, and whichever stretches are heard or only read", async () => {
    const stretches = fc.array(fc.record({ times, heard: fc.boolean() }), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(stretches, async (all) => {
      const k = await withSession();
      const began = k.now();
      for (const { times: stretch, heard } of all) {
        const held = k.file.messages.length;
        const messages = stretch.map((time, i) =>
          (i % 2 ? answer2 : prompt2)(began + time, "Text", `msg_${999 - held - i}`),
        );
        await (heard ? k.say(...messages) : k.store(...messages));
        await k.catchUp();
        const stored = await k.messages(k.id);
        expect(stored.map(({ id, removedAt }) => [id, removedAt])).toEqual(
          k.file.messages.map(({ id }) => [id, undefined]),
        );
      }
    });
    await fc.assert(property, slowRuns(15));
  });

  test("is the engine's, and only what it removed is marked so, wherever a read of several pages breaks off", async () => {
    const unheard = fc.record({
      count: fc.integer({ min: 1, max: 60 }),
      clockSetBack: fc.boolean(),
      removedFromEnd: fc.integer({ min: 0, max: 3 }),
      breaksAtPage: fc.integer({ min: 1, max: 3 }),
      nextDepth: fc.constantFrom(DEPTH.tail, DEPTH.sweep),
    });
    const property = fc.asyncProperty(unheard, async ({ count, clockSetBack, removedFromEnd, ...read }) => {
      const k = await withSession();
      const turns = (length, at) => Array.from({ length }, (_, i) => (i % 2 ? answer2 : prompt2)(at + i, "Text"));
      const idsOf = (messages) => messages.map(({ id }) => id);
      const marked = async () => idsOf((await k.messages(k.id)).filter(({ removedAt }) => removedAt));
      k.store(...turns(220, k.now() + 60_000));
      await k.catchUp();
      const removed = idsOf(k.file.messages.splice(220 - removedFromEnd));
      k.store(...turns(count, k.now() + (clockSetBack ? 0 : 120_000)));

      let pages = 0;
      k.service.intercept = (url) =>
        url.includes("/message?") && ++pages > read.breaksAtPage ? json({}, 500) : undefined;
      const engine = (await k.ctx.clientsOf(SERVICE)).find(({ format }) => format === "opencode-2");
      await readSession(k.ctx, engine, k.id, DEPTH.tail).catch(() => {});
      expect(removed).toEqual(expect.arrayContaining(await marked()));

      k.service.intercept = undefined;
      await readSession(k.ctx, engine, k.id, read.nextDepth);
      expect(await marked()).toEqual(removed);
      expect(idsOf(await k.messages(k.id)).filter((id) => !removed.includes(id))).toEqual(idsOf(k.file.messages));
    });
    await fc.assert(property, slowRuns(12));
  });

  test("a long read does not take for removed what a shorter one has found since it began", async () => {
    const k = await withSession();
    k.store(...Array.from({ length: 201 }, () => prompt2(k.now(), "Text")));
    await k.catchUp();
    k.service.intercept = async (url) => {
      if (!url.includes("cursor")) return;
      k.service.intercept = undefined;
      k.store(prompt2(k.now(), "Meanwhile"));
      await k.catchUp();
    };
    await k.ctx.readWhole(k.id);
    expect((await k.messages(k.id)).map(({ removedAt }) => removedAt)).toEqual(Array(202).fill(undefined));
  });

  test("a read asks for its next page from outside the transaction that writes the last", async () => {
    const k = await withSession();
    k.store(...Array.from({ length: 401 }, () => prompt2(k.now(), "Text")));
    const inside = [];
    k.service.intercept = (url) => void (url.includes("cursor") && inside.push(!!Dexie.currentTransaction));
    await k.catchUp();
    expect(inside).toEqual([false, false]);
  });
});

test("of a prompt with recalled memories, only the new sentence is sent, and the recall is shown", async () => {
  const k = await withSession();
  const recalled = "<openviking-context>Likes tea</openviking-context>";
  await k.say({ ...prompt2(k.now(), `${recalled}\nWhat next?`), metadata: { openviking: { context: [recalled] } } });
  expect(await k.sent()).toEqual(["What next?"]);
  expect(interpret((await k.full(k.id))[0]).blocks[1]).toMatchObject({ type: "recalled", text: recalled });
});

test("a subagent's messages that come before its creation are not sent", async () => {
  const k = await withSession({ parentID: "ses_parent" });
  await k.serviceIs("down");
  await k.say(prompt2(k.now(), "Count"), answer2(k.now(), "Two"));
  await k.flush(k.id, 1_000_000);
  await k.hearService(created2(k.file.info));
  await k.flush(k.id, 1_000_000);
  expect([await k.states(k.id), k.memory.sessions.size]).toEqual([["local", "local"], 0]);
});

test("500 retries and never an end make one entry, and the earlier turn is delivered", async () => {
  const k = await withSession();
  await k.say(prompt2(k.now(), "First"), answer2(k.now(), "Fine"), prompt2(k.now(), "Second"));
  const [started] = eventsOf2(k.id, answer2(k.now(), []));
  const retry = (attempt) =>
    event2("retry.scheduled", k.id, { attempt, error: { type: "provider.rate-limit", message: `Wait ${attempt}` } });
  await k.hearService(...Array.from({ length: 500 }, (_, i) => [started, retry(i)]).flat());
  expect(await k.db.incidents.toArray()).toMatchObject([{ kind: "retry", count: 500 }]);
  expect((await k.sent()).slice(0, 2)).toEqual(["First", "Fine"]);
});

test("a read that is under way does not undo a revert", async () => {
  const k = await withSession();
  await k.hearService(created2(k.file.info));
  await k.say(prompt2(k.now(), "Undo me"));
  const staged = event2("revert.staged", k.id, { revert: { messageID: k.file.messages[0].id } }, k.now());
  k.service.intercept = (url) => (url.includes("/message") ? k.hearService(staged) : undefined);
  await k.read();
  expect(await k.states(k.id)).toEqual(["local"]);
});

test("a revert's patches are not stored", async () => {
  const k = await withSession();
  await k.hearService(created2(k.file.info));
  await k.say(prompt2(k.now(), "Undo me"));
  const revert = { messageID: k.file.messages[0].id, files: [{ file: "big", patch: "x".repeat(1_000_000) }] };
  await k.hearService(event2("revert.staged", k.id, { revert }));
  expect([(await k.session(k.id)).info.revert, await k.states(k.id)]).toEqual([
    { messageID: revert.messageID },
    ["local"],
  ]);
});

test("unknown events, messages and content are kept, shown as unknown, not sent, and exported as they came", async () => {
  const k = await withSession();
  await k.say(prompt2(k.now(), "Draw"));
  await k.hearService(...[1, 2].map((n) => event2("canvas.painted", k.id, { stroke: n })));
  const strange = { id: "msg_strange", type: "sketch", time: { created: k.now() }, text: "A pear", lines: [1, 2] };
  k.store(strange, answer2(k.now(), [{ type: "hologram", text: "Shiny" }, "Drawn."]));
  await k.catchUp();
  expect(await k.sent()).toEqual(["Draw", "Drawn."]);
  expect(await k.db.incidents.toArray()).toMatchObject([
    { kind: "unknown", count: 2, text: expect.stringContaining('"stroke":2') },
  ]);
  expect((await exported(k, { ids: [k.id], format: "md" })).text).toMatch(
    /Unknown event.*“sketch” \(unknown\).*“hologram” \(unknown\)/s,
  );
  expect(await find(k, k.id, "pear")).toHaveLength(1);
  const restored = await stepped();
  await restore(restored, await backupOf(k));
  expect(JSON.parse((await exported(restored, { ids: [k.id], format: "json" })).text).messages).toEqual(
    k.file.messages,
  );
});

test("an event with any field corrupted is taken or refused, and never stops the session's other events", async () => {
  const scenarios = fc.constantFrom(...RECORDINGS_2);
  const property = fc.asyncProperty(
    scenarios,
    fc.nat(),
    fc.nat(),
    fc.jsonValue({ maxDepth: 1 }),
    async ({ events, id }, at, which, value) => {
      const corrupted = structuredClone(events);
      const { data } = corrupted[at % corrupted.length];
      data[Object.keys(data)[which % Object.keys(data).length]] = value;
      const k = await stepped({ service: createFakeEngine2() });
      await k.hearService(...corrupted, ...eventsOf2(id, prompt2(Date.now(), "Still heard")));
      expect((await k.messages(id)).map(({ preview }) => preview)).toContain("Still heard");
    },
  );
  await fc.assert(property, slowRuns(40));
  expect(createFrameReader()('{"type":"session.text.delta","data":{}}')).toMatchObject({ kind: "malformed" });
});

describe("files", () => {
  const idsIn = async (text) =>
    (await readSessionFile(text)).map(({ session, messages }) => [session.format, messages.length]);
  const clean = sample("export-2.2.5");

  test("with a line above, other line ends, in a list, or in a row with version 1's, give the same sessions", async () => {
    const [expected] = await idsIn(clean);
    for (const text of [`Exporting session\r\n${clean.replaceAll("\n", "\r\n")}`, `[${clean}]`])
      expect(await idsIn(text)).toEqual([expected]);
    expect(await idsIn(clean + sample("clean"))).toEqual([...(await idsIn(sample("clean"))), expected]);
    expect(await idsIn(JSON.stringify({ info: info2(1), messages: [] }))).toEqual([["opencode-2", 0]]);
  });

  test("that are cut short or damaged are refused with the cause, and a second import changes nothing", async () => {
    await expect(readSessionFile(clean.slice(0, 5000))).rejects.toThrow(/cut short.*opencode session export/);
    const damaged = { info: info2(1), messages: [prompt2(1, "Fine"), { id: "msg_2", type: "user" }] };
    await expect(readSessionFile(JSON.stringify(damaged))).rejects.toThrow("Message 2 has no “time”");
    const k = await stepped();
    const [{ added }] = await importText(k, clean);
    expect(await importText(k, clean)).toMatchObject([{ added: 0, updated: 0, unchanged: added }]);
  });
});

describe("a session that version 1 began", () => {
  /** Version 2's copy of it, as the upgrade makes it. */
  function upgraded({ info, messages }) {
    const copy = ({ info: { id, role, time }, parts }) =>
      (role === "user" ? prompt2 : answer2)(time.created, `${parts.find(({ text }) => text).text} [rewritten]`, id);
    return { info: info2(info.time.created, { id: info.id, time: info.time }), messages: messages.map(copy) };
  }
  async function inBoth() {
    const service = createFakeEngine2();
    const k = await delivering(1, undefined, { service });
    await k.catchUp();
    service.load(upgraded(k.recorded));
    return Object.assign(k, { service });
  }

  test("is not read from version 2 until it changes there, or version 1 is gone", async () => {
    const k = await inBoth();
    await k.catchUp();
    expect([k.service.requests.filter((path) => path.includes(k.id)), (await k.session(k.id)).format]).toEqual([
      [],
      "opencode-1",
    ]);
    await k.engineIs("down");
    await k.catchUp();
    expect(await k.session(k.id)).toMatchObject({ engine: SERVICE, read: { format: "opencode-2" } });
    expect(await k.copy(k.id)).toEqual(k.recorded.messages);
  });

  test("is not sent again if another install left its rows in the live file", async () => {
    const k = await inBoth();
    k.fail(({ path }) => path.endsWith("/commit"), lost, 1000);
    await k.flush(k.id, 3000);
    k.memory.intercept = undefined;
    const other = await stepped({ service: k.service, memory: k.memory });
    await other.catchUp();
    await other.flush(k.id, 140_000);
    expect([await other.states(k.id), k.archivedTexts()]).toEqual([
      ["committed", "committed"],
      ["Prompt 0", "Answer 0"],
    ]);
    expect(k.memory.requests.filter(isAppend)).toHaveLength(1);
  });

  test("when deleted in version 2, keeps back what version 2 wrote, though version 1 still lists it", async () => {
    const k = await inBoth();
    await k.hearService(...[prompt2(k.now(), "Secret"), idle2(k.now())].flatMap((message) => eventsOf2(k.id, message)));
    k.service.sessions.clear();
    await k.hearService(event2("deleted", k.id));
    expect(await k.states(k.id)).toEqual(["local", "local", "local"]);
    for (let round = 0; round < 3; round++) await k.catchUp();
    await k.flush(k.id);
    expect([k.archivedTexts(), k.codes().filter((code) => code === "session.deleted").length]).toEqual([
      ["Prompt 0", "Answer 0"],
      1,
    ]);
  });

  test("when deleted in version 1, goes on in version 2 at once", async () => {
    const k = await inBoth();
    await k.record(event("session.deleted", { info: k.recorded.info }));
    await k.hearService(...eventsOf2(k.id, prompt2(k.now(), "Still here")));
    expect(await k.states(k.id)).toEqual(["local", "local", "pending"]);
  });

  /** Both versions have been read, and version 1 was used last. */
  async function usedInBoth() {
    const k = await inBoth();
    const file = k.service.sessions.get(k.id);
    file.messages.push(prompt2(k.now(), "In two"));
    file.info.time = { ...file.info.time, updated: k.now() };
    await k.catchUp();
    await k.turn("In one", "Still one");
    await k.record(
      event("session.updated", { info: { ...k.recorded.info, time: { ...k.recorded.info.time, updated: k.now() } } }),
    );
    await k.catchUp();
    return Object.assign(k, { file });
  }
  const WITHOUT_TWO = ["Prompt 0", "Answer 0", "In one", "Still one"];

  test("keeps back what version 2 deleted unheard, though version 1 was used last", async () => {
    const k = await usedInBoth();
    k.service.sessions.clear();
    await k.catchUp();
    await k.flush(k.id);
    expect(k.archivedTexts()).toEqual(WITHOUT_TWO);
  });

  test.each([false, true])(
    "keeps back what version 2 reverted unheard, whichever lists last, with news in version 1: %s",
    async (news) => {
      const k = await usedInBoth();
      k.file.messages.pop();
      k.file.info.time.updated = k.now();
      if (news)
        k.engine.sessions.get(k.id).info = { ...k.recorded.info, time: { ...k.recorded.info.time, updated: k.now() } };
      await k.serviceCatchUpStep();
      await k.catchUpStep();
      await k.flush(k.id);
      expect(k.archivedTexts()).toEqual(WITHOUT_TWO);
    },
  );

  test("keeps back what version 2 reverted of version 1's, though version 1 still has it", async () => {
    const k = await inBoth();
    await k.hearService(event2("revert.committed", k.id, { to: k.ids[0] }));
    await k.turn("In one", "Still one");
    await k.commands.verify(k.id);
    await k.flush(k.id);
    expect(k.archivedTexts()).toEqual(["In one", "Still one"]);
  });

  test("keeps back what version 1 had reverted, also if it was first read from version 2", async () => {
    const { recorded, service, engine, id, ids } = await inBoth();
    const time = { ...recorded.info.time, updated: recorded.messages.at(-1).info.time.created };
    engine.sessions.get(id).info = { ...recorded.info, time, revert: { messageID: ids[0] } };
    service.sessions.get(id).info.time = time;
    const k = await stepped({ service, engine });
    await k.serviceCatchUpStep();
    await k.read();
    await k.catchUp();
    expect(await k.states(id)).toEqual(["local", "local"]);
  });

  test("gets its longer text, its receipts and the user's decision back from a backup of version 1's copy", async () => {
    const k = await inBoth();
    await k.commands.choose(k.id, "skip", [k.ids[0]]);
    await k.flush(k.id);
    k.service.sessions.get(k.id).messages[1].content[0].text = "";
    const other = await stepped({ service: k.service, memory: k.memory });
    await other.catchUp();
    await restore(other, await backupOf(k));
    await other.flush(k.id);
    expect([await other.states(k.id), await other.copy(k.id)]).toEqual([["local", "committed"], k.recorded.messages]);
    expect(k.archivedTexts()).toEqual(["Answer 0"]);
  });

  test("is not taken for deleted by a version 2 that has come to version 1's address without it", async () => {
    const k = await inBoth();
    k.service.sessions.clear();
    await k.db.sessions.update(k.id, { engine: SERVICE });
    await k.catchUp();
    expect([(await k.session(k.id)).deletedAt, await k.states(k.id)]).toEqual([undefined, ["pending", "pending"]]);
  });
});
