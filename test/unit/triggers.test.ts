import { expect, test } from "vitest";
import { flush, flushAll } from "../../lib/delivery/flush.ts";
import { DEPTH } from "../../lib/recording/read-session.ts";
import { delivering } from "../fakes/delivering.ts";
import {
  answer,
  conversation,
  delta,
  event,
  messageEvents,
  prompt,
  sessionEvents,
  status,
  streaming,
  toolPart,
} from "../fakes/transcripts.ts";

const reasons = (k) => k.logs.filter(({ code }) => code === "flush.queued").map(({ details }) => details.reason);

async function beginAnswer(k) {
  const user = prompt(k.id, k.now(), "Go on");
  const stream = streaming(user, k.now());
  await k.record(...messageEvents(user), ...stream.start, delta(stream.part, "Half"));
  return stream;
}

test("an idle session is flushed after five minutes, and not before", async () => {
  const k = await delivering();
  await k.run(290_000);
  expect(k.archivedIds()).toEqual([]);
  await k.run(60_000);
  expect([k.archivedIds(), reasons(k)]).toEqual([k.ids, ["idle"]]);
});

test("a tab closed in mid-answer sends the finished turns now, and the rest when it settles, even after a restart", async () => {
  const k = await delivering(1);
  const stream = await beginAnswer(k);
  const queued = prompt(k.id, k.now(), "And then?");
  await k.record(...messageEvents(queued));
  await flush(k.ctx, [k.id], "tab closed");
  await k.run();
  expect(k.archivedTexts()).toEqual(["Prompt 0", "Answer 0"]);
  k.restart();
  await k.record(...stream.end("Half and whole"), ...messageEvents(answer(queued, k.now(), "Then this")));
  await k.run();
  expect([k.archivedTexts().slice(2), reasons(k)]).toEqual([
    ["Go on", "Half and whole", "And then?", "Then this"],
    ["tab closed", "tab closed"],
  ]);
  expect((await k.session(k.id)).wish).toBeUndefined();
});

test("an error flushes once the late text has arrived, in one commit", async () => {
  const k = await delivering(0);
  const stream = await beginAnswer(k);
  await k.record(
    event("session.error", { sessionID: k.id, error: { name: "MessageAbortedError" } }),
    status(k.id, "idle"),
  );
  await k.run(3000);
  await k.record(...stream.end("Half an answer"));
  await k.run();
  expect([k.archivedTexts(), reasons(k)]).toEqual([["Go on", "Half an answer"], ["error"]]);
});

test("half-streamed text that never gets its end after an error is delivered too", async () => {
  const k = await delivering(0);
  await beginAnswer(k);
  await k.record(event("session.error", { sessionID: k.id, error: { name: "UnknownError" } }), status(k.id, "idle"));
  await k.run(700_000);
  expect(k.archivedTexts()).toEqual(["Go on", "Half"]);
});

test("compaction, and a browser start with work left over, each flush", async () => {
  const k = await delivering(1);
  await k.record(event("session.compacted", { sessionID: k.id }));
  await k.run();
  await k.turn("Left", "over");
  await k.engineIs("down");
  await flushAll(k.ctx, "start-up");
  await k.run();
  expect([k.archivedIds(), reasons(k)]).toEqual([k.ids, ["compaction", "start-up"]]);
});

test.each([
  ["100 messages", 65, "short", 100],
  ["400 kB", 3, "x".repeat(150_000), 4],
])("a full batch of %s goes at once, and the rest waits", async (_, turns, output, sent) => {
  const k = await delivering(turns, () => ["Run it", toolPart("bash", { command: "make" }, output)]);
  await k.run();
  expect([k.archivedIds(), reasons(k)]).toEqual([k.ids.slice(0, sent), ["full batch"]]);
});

test("a flush first asks the engine, so a turn that the stream missed goes in its place", async () => {
  const k = await delivering(1);
  const user = prompt(k.id, k.now(), "Missed");
  for (const missed of [user, answer(user, k.now(), "Missed too")].flatMap(messageEvents)) k.engine.store(missed);
  k.recorder.addBreak();
  await k.turn("Heard", "Heard too");
  await k.engineIs("down");
  await k.flush(k.id, 60_000);
  expect([k.archivedIds(), (await k.reasons())[0]]).toEqual([[], "waiting for the agent"]);
  await k.engineIs("ok");
  await k.run();
  expect(k.archivedTexts().slice(2)).toEqual(["Missed", "Missed too", "Heard", "Heard too"]);
});

test("a session with a hole gets its turn among routine reads that never end, and goes in order", async () => {
  const k = await delivering(1);
  const other = conversation(k.now() + 1000, 1);
  await k.record(...sessionEvents(other));
  const user = prompt(k.id, k.now(), "Missed");
  for (const missed of [user, answer(user, k.now(), "Missed too")].flatMap(messageEvents)) k.engine.store(missed);
  k.restart();
  await k.turn("Heard", "Heard too");
  await k.commands.flush(k.id);
  for (let round = 0; round < 3; round++) {
    k.readQueue.request(other.info.id, DEPTH.sweep);
    await k.plan();
    await k.readQueue.step();
  }
  await k.engineIs("down");
  await k.run(11 * 60_000);
  expect(k.archivedTexts().slice(2)).toEqual(["Missed", "Missed too", "Heard", "Heard too"]);
});

test("an old backlog does not starve a live session, nor the other way round", async () => {
  const k = await delivering(300);
  const live = conversation(k.now() + 1000, 1);
  await k.commands.saveSettings({ paused: true });
  await k.flush(k.id);
  await k.record(...sessionEvents(live));
  await k.flush(live.info.id);
  await k.commands.saveSettings({ paused: false });
  // The long queue's first batch uses up its time slice.
  k.fail(
    ({ path }) => path.endsWith(`${k.name}/commit`),
    (land) => (k.wait(5000), land()),
  );
  await Promise.all([k.drain("oldest"), k.drain("newest")]);
  expect([await k.states(live.info.id), k.archivedIds().length]).toEqual([["committed", "committed"], 100]);
});

test("the requests of a flush do not grow with a session's age", async () => {
  const k = await delivering(1);
  const costs = [];
  for (let i = 0; i < 15; i++) {
    await k.turn("More", "More");
    k.memory.requests.length = 0;
    await k.flush(k.id);
    costs.push(k.memory.requests.filter(({ url }) => !/health|status|key-check|privacy|lease/.test(url)).length);
  }
  expect(new Set(costs.slice(1)).size).toBe(1);
});
