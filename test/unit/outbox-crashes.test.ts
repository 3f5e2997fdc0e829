import fc from "fast-check";
import { expect, test } from "vitest";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { refusal } from "../fakes/memory.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { SLOW_STEP, slowRuns } from "../tags.ts";

/** A background whose every write, request and reply is a step at which it can die. */
async function mortal(turns) {
  const db = newDatabase();
  let stepsLeft = Infinity;
  const step = () => {
    if (stepsLeft-- <= 0) throw new Error("The background is dead");
  };
  const watched = (table) => ({ ...table, mutate: (request) => (step(), table.mutate(request)) });
  db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (name) => watched(core.table(name)) }) });
  const k = await delivering(turns, () => ["yes", "Done"], { db });
  const faults = [];
  const inFlight = [];
  k.memory.intercept = (request, land) => {
    step();
    for (const late of inFlight.filter(({ at }) => at <= k.now())) inFlight.splice(inFlight.indexOf(late), 1)[0].land();
    const fault = request.method === "POST" ? faults.shift() : undefined;
    if (fault === "late") inFlight.push({ at: k.now() + 60_000, land });
    const reply = !fault || fault === "reply lost" || fault === "stored, 500" ? land() : undefined;
    step();
    if (fault === "ignored" && isAppend(request)) return Response.json({ status: "ok", result: {} });
    return fault ? (fault.endsWith("500") ? refusal(500) : lost()) : reply;
  };

  /** Resolves with whether it died. At no point is anything committed that no archive holds. */
  async function runFor(steps) {
    stepsLeft = steps;
    const died = await k.run(1_000_000).then(
      () => stepsLeft < 0,
      () => true,
    );
    stepsLeft = Infinity;
    k.restart();
    const committed = (await k.messages(k.id)).filter(({ state }) => state === "committed").map(({ id }) => id);
    expect(k.archivedIds()).toEqual(expect.arrayContaining(committed));
    return died;
  }

  async function expectDelivered() {
    await runFor(Infinity);
    await runFor(Infinity);
    expect([k.archivedIds(), await k.db.outbox.count(), (await k.session(k.id)).counts.committed]).toEqual([
      k.ids,
      0,
      k.ids.length,
    ]);
    expect(k.memory.sessions.get(k.name).live).toEqual([]);
  }

  /** Queues what is pending and `more` turns, each as a batch of its own, and sends nothing. */
  async function queue(more) {
    await k.commands.saveSettings({ paused: true });
    await k.flush(k.id);
    for (let i = 0; i < more; i++) {
      await k.turn("yes", "Done");
      await k.flush(k.id);
    }
    await k.commands.saveSettings({ paused: false });
  }
  return { k, faults, queue, runFor, expectDelivered };
}

test("a background that dies at any one step of a flush still delivers once and in order", async () => {
  let steps = 0;
  for (let died = true; died; steps += SLOW_STEP) {
    const { k, runFor, expectDelivered } = await mortal(2);
    await k.commands.flush(k.id);
    died = await runFor(steps);
    await expectDelivered();
  }
  expect(steps).toBeGreaterThan(30);
});

test("so does one that dies at any step of a backlog, where one batch leaves before the last has its receipts", async () => {
  let steps = 0;
  for (let died = true; died; steps += SLOW_STEP) {
    const { queue, runFor, expectDelivered } = await mortal(1);
    await queue(1);
    died = await runFor(steps);
    await expectDelivered();
  }
  expect(steps).toBeGreaterThan(40);
});

test("so does one that dies again and again, among lost, late and ignored requests and new turns", async () => {
  const fault = fc.constantFrom(undefined, undefined, "lost", "reply lost", "late", "ignored", "500", "stored, 500");
  const lives = fc.array(fc.record({ steps: fc.nat(50), newTurn: fc.boolean() }), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(
    lives,
    fc.array(fault, { maxLength: 8 }),
    fc.nat(3),
    async (script, network, backlog) => {
      const { k, faults, queue, runFor, expectDelivered } = await mortal(3);
      if (backlog > 0) await queue(backlog);
      faults.push(...network);
      for (const { steps, newTurn } of script) {
        if (newTurn) await k.turn("yes", "Done");
        await k.commands.flush(k.id);
        await runFor(steps);
      }
      await expectDelivered();
    },
  );
  await fc.assert(property, slowRuns(60));
});
