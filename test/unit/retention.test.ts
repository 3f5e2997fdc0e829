import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseToPrune } from "../../lib/data/model/retention.ts";
import { retentionStep } from "../../lib/data/prune.ts";
import { readTotals } from "../../lib/store/core/meta.ts";
import { zeroCounts } from "../../lib/transcript/counts.ts";
import { newSession } from "../../lib/transcript/session.ts";
import { delivering, lost } from "../fakes/delivering.ts";
import { dump, importText } from "../fakes/files.ts";
import {
  conversation,
  delta,
  event,
  messageEvents,
  partEvent,
  prompt,
  sessionEvents,
  status,
  streaming,
} from "../fakes/transcripts.ts";

const DAY = 86_400_000;
const NOW = 100 * DAY;

test("the choice ignores order, takes whole families, spares pending and starred ones, and takes all else that is due", () => {
  const rare = fc.integer({ min: 0, max: 7 }).map((n) => Number(n === 0));
  const shape = fc.record({
    age: fc.nat(9),
    parent: fc.option(fc.nat(), { freq: 2 }),
    pending: rare,
    starred: rare,
    starredMessages: rare,
  });
  const limits = fc.record({ keepDays: fc.nat(8), keepSessions: fc.nat(6) });
  fc.assert(
    fc.property(fc.array(shape, { maxLength: 16 }), limits, (shapes, limit) => {
      const sessions = shapes.map(({ age, parent, pending, starred, starredMessages }, i) => ({
        ...newSession(`s${i}`),
        activeAt: NOW - age * DAY,
        parentId: parent === null || i === 0 ? undefined : `s${parent % i}`,
        starred: !!starred,
        counts: { ...zeroCounts(), pending, starred: starredMessages },
      }));
      const chosen = chooseToPrune(sessions, limit, NOW);
      expect(chooseToPrune(sessions.toReversed(), limit, NOW)).toEqual(chosen);
      const rootOf = (session) =>
        session.parentId ? rootOf(sessions.find(({ id }) => id === session.parentId)) : session;
      const familyOf = (root) => sessions.filter((session) => rootOf(session) === root);
      const active = (root) => Math.max(...familyOf(root).map((session) => session.activeAt));
      const roots = sessions.filter((session) => !session.parentId);
      const due = roots.filter((root) => {
        const newer = roots.filter(
          (other) => active(other) > active(root) || (active(other) === active(root) && other.id < root.id),
        );
        const over =
          (limit.keepSessions && newer.length >= limit.keepSessions) ||
          (limit.keepDays && active(root) < NOW - limit.keepDays * DAY);
        return over && familyOf(root).every(({ starred, counts }) => !starred && !counts.starred && !counts.pending);
      });
      expect(new Set(chosen.flat())).toEqual(new Set(due.flatMap(familyOf)));
    }),
    { numRuns: 500 },
  );
});

const held = async (k) => {
  const { sessions, messages, bodies, chunks, incidents, links, commits, outbox } = await dump(k.db);
  return [sessions, messages, bodies, chunks, incidents, links, commits, outbox].flat();
};

async function pruned() {
  const k = await delivering();
  await k.record(...sessionEvents(conversation(k.now(), 1, { parentID: k.id })));
  await k.catchUp();
  await k.flush();
  k.wait(3 * DAY);
  await retentionStep(k.ctx);
  expect(await k.db.sessions.count()).toBe(2);
  await k.commands.saveSettings({ keepDays: 2 });
  await retentionStep(k.ctx);
  return k;
}

test("limits are off at first; once set, a session goes with its subagent, and neither catch-up nor history brings them back", async () => {
  const k = await pruned();
  expect([await held(k), await readTotals(k.db), k.codes().at(-1)]).toEqual([[], zeroCounts(), "retention.pruned"]);
  await k.engineIs("ok");
  k.restart();
  const info = { ...k.recorded.info, title: "Renamed", time: { ...k.recorded.info.time, updated: k.now() } };
  await k.record(event("session.updated", { info }), partEvent(k.recorded.messages[1].parts[0]), status(k.id, "idle"));
  await k.catchUp();
  expect([await held(k), await k.commands.listHistory()]).toEqual([[], []]);
});

test.each(["the stream", "the listing"])(
  "a pruned session that wakes up in %s delivers only what is new, and verifies",
  async (how) => {
    const k = await pruned();
    const user = prompt(k.id, k.now(), "Back again");
    const events = [
      ...messageEvents(user),
      event("session.updated", { info: { ...k.recorded.info, time: { ...k.recorded.info.time, updated: k.now() } } }),
    ];
    if (how === "the stream") await k.record(...events);
    else for (const one of events) k.engine.store(one);
    await k.catchUp();
    await k.flush();
    await k.commands.verify(k.id);
    expect([k.archivedIds(), await k.states(k.id), k.codes().at(-1)]).toEqual([
      [...k.ids, user.info.id],
      ["committed"],
      "verify.ok",
    ]);
    expect(await k.session(k.id)).toMatchObject({ forgotten: 4, info: { title: "A session" } });
  },
);

test("a session that is pending, or starred, stays past its limit", async () => {
  const k = await delivering();
  await k.catchUp();
  await k.commands.saveSettings({ keepDays: 1 });
  const afterADay = async () => {
    k.wait(DAY + 1000);
    await retentionStep(k.ctx);
    return k.db.sessions.count();
  };
  expect(await afterADay()).toBe(1);
  await k.flush();
  await k.commands.star(k.id, true, k.ids[0]);
  expect(await afterADay()).toBe(1);
  await k.commands.star(k.id, false, k.ids[0]);
  expect(await afterADay()).toBe(0);
});

test("a session deleted in mid-answer, with a queued flush, stays deleted and sends nothing", async () => {
  const k = await delivering();
  await k.commands.saveSettings({ paused: true });
  await k.flush();
  const stream = streaming(k.recorded.messages[2], k.now());
  await k.record(...stream.start, delta(stream.part, "x".repeat(5000)));
  await k.db.logs.bulkAdd([{ sessionId: k.id }, { sessionId: "ses_other" }]);
  await k.commands.deleteSession(k.id, false);
  await k.record(delta(stream.part, "more"), ...stream.end("all"));
  await k.commands.saveSettings({ paused: false });
  await k.catchUp();
  await k.run();
  expect([await held(k), k.archivedIds(), await k.db.logs.count()]).toEqual([[], [], 1]);
});

test("Delete leaves the server alone unless asked, and keeps our copy if the server cannot delete its own", async () => {
  const [kept, gone] = [await delivering(), await delivering()];
  for (const k of [kept, gone]) await k.flush();
  await kept.commands.deleteSession(kept.id, false);
  gone.fail(({ method }) => method === "DELETE", lost);
  await expect(gone.commands.deleteSession(gone.id, true)).rejects.toThrow();
  expect(await gone.states(gone.id)).toHaveLength(4);
  await gone.commands.deleteSession(gone.id, true);
  expect([kept.archivedIds(), gone.archivedIds(), await held(gone)]).toEqual([kept.ids, [], []]);
});

test("an import leaves a deleted session out until it is asked for, and sending it doubles nothing", async () => {
  const k = await delivering();
  await k.flush();
  await k.commands.deleteSession(k.id, false);
  expect(await importText(k, JSON.stringify(k.recorded))).toMatchObject([{ added: 0, deleted: 4 }]);
  expect(await k.session(k.id)).toBeUndefined();
  await importText(k, JSON.stringify(k.recorded), "all");
  expect([await k.states(k.id), (await k.session(k.id)).forgotten]).toEqual([Array(4).fill("local"), 0]);
  await k.commands.choose(k.id, "send");
  await k.run();
  expect([await k.states(k.id), k.archivedIds()]).toEqual([Array(4).fill("committed"), k.ids]);
});

test("a session that was kept local is still so when it wakes up after pruning", async () => {
  const k = await delivering();
  await k.commands.keepLocal(k.id, true);
  await k.commands.deleteSession(k.id, false);
  await k.turn("Private", "Private");
  await k.flush();
  expect([await k.states(k.id), k.archivedIds()]).toEqual([["local", "local"], []]);
});

test("a revert that reaches back into the deleted part holds back the new turns", async () => {
  const k = await delivering();
  await k.commands.deleteSession(k.id, false);
  await k.turn("Undone", "Undone");
  await k.record(event("session.updated", { info: { ...k.recorded.info, revert: { messageID: k.ids[2] } } }));
  await k.flush();
  expect(k.archivedIds()).toEqual([]);
});

test("an answer that began just before Delete does not bring the session back by its deltas", async () => {
  const k = await delivering();
  const stream = streaming(k.recorded.messages[2], k.now());
  await k.commands.deleteSession(k.id, false);
  await k.record(...stream.start);
  await k.record(delta(stream.part, "Late"));
  expect(await held(k)).toEqual([]);
});
