import { expect, test } from "vitest";
import { DEFAULT_ENGINE } from "../../lib/settings/settings.ts";
import { FORMAT } from "../../lib/sources/opencode/v1/shapes.ts";
import { getMessage } from "../../lib/store/core/messages.ts";
import { recordLive } from "../../lib/store/recording/record-engine.ts";
import { stepped } from "../fakes/stepped.ts";
import {
  answer,
  conversation,
  delta,
  event,
  messageEvents,
  partEvent,
  prompt,
  sessionEvents,
  status,
  streaming,
  textPart,
  toolPart,
} from "../fakes/transcripts.ts";

async function midAnswer(options) {
  const k = await stepped(options);
  const session = conversation(k.now(), 1);
  const user = prompt(session.info.id, k.now() + 5, "Go on");
  const stream = streaming(user, k.now() + 6);
  await k.record(...sessionEvents(session), ...messageEvents(user), ...stream.start);
  const last = async () => (await k.full(session.info.id)).at(-1);
  return { ...k, id: session.info.id, user, stream, last, text: async () => (await last()).parts[0].data.text };
}

test("an unfinished read never erases streamed text; a finished part wins, even if shorter, and later deltas are dropped", async () => {
  const k = await midAnswer();
  await k.record(delta(k.stream.part, "x".repeat(5000)));
  await k.record(delta(k.stream.part, "y"));
  await k.catchUp();
  expect(await k.text()).toBe(`${"x".repeat(5000)}y`);
  await k.record(...k.stream.end("short"), delta(k.stream.part, "late"));
  expect(await k.text()).toBe("short");
  expect(await k.db.chunks.count()).toBe(0);
});

test("text gathered across a gap is marked, until the part's final update", async () => {
  const k = await midAnswer();
  await k.record(delta(k.stream.part, "one "));
  k.recorder.addBreak();
  await k.record(delta(k.stream.part, "three"));
  expect((await k.last()).parts[0]).toMatchObject({ gapped: true, data: { text: "one three" } });
  await k.record(...k.stream.end("one two three"));
  expect((await k.last()).parts[0].gapped).toBeUndefined();
});

test("older engines, which send the whole part beside each delta, double nothing", async () => {
  const k = await midAnswer();
  for (const [text, piece] of [
    ["a", "a"],
    ["ab", "b"],
  ])
    await k.record(event("message.part.updated", { part: { ...k.stream.part, text }, delta: piece }));
  expect(await k.text()).toBe("ab");
});

test("one engine heard at two addresses doubles nothing", async () => {
  const k = await midAnswer();
  const change = {
    kind: "delta",
    sessionId: k.id,
    messageId: k.stream.id,
    format: FORMAT,
    partId: k.stream.part.id,
    text: "once",
  };
  for (const address of [DEFAULT_ENGINE, "http://tunnel:4096"]) await recordLive(k.db, [change], address, k.now());
  expect(await k.text()).toBe("once");
});

test("deltas of a part whose start was missed are kept, and not sent while they may be reasoning", async () => {
  const k = await midAnswer();
  await k.engineIs("down");
  k.hear(delta({ ...k.stream.part, id: "prt_unseen" }, "a private thought"));
  k.recorder.addBreak();
  await k.write();
  await k.flush(k.id, 700_000);
  expect((await k.last()).parts[1].data.text).toBe("a private thought");
  expect(await k.states(k.id)).toEqual(["committed", "committed", "committed", "local"]);
});

test("after an error, the session, its link and its pending text stay, and late parts and later turns are recorded", async () => {
  const k = await midAnswer();
  await k.flush(k.id);
  await k.record(
    delta(k.stream.part, "Half"),
    event("session.error", { sessionID: k.id, error: { name: "APIError", data: { message: "Overloaded" } } }),
    status(k.id, "idle"),
  );
  expect(await k.last()).toMatchObject({ message: { state: "pending" }, parts: [{ data: { text: "Half" } }] });
  const later = prompt(k.id, k.now() + 10, "Again");
  await k.record(
    ...k.stream.end("Half an answer"),
    ...messageEvents(later),
    ...messageEvents(answer(later, k.now() + 11, "Whole")),
  );
  await k.run();
  expect(await k.db.links.count()).toBe(1);
  expect(k.memory.archived(`oc-${k.id}`).map((row) => row.parts[0].text)).toEqual([
    "Prompt 0",
    "Answer 0",
    "Go on",
    "Half an answer",
    "Again",
    "Whole",
  ]);
});

test("ids that wrap around are shown and sent in time order", async () => {
  const k = await stepped();
  const { info } = conversation(k.now(), 0);
  const user = prompt(info.id, k.now(), "first", { id: "msg_fffffffff001" });
  await k.record(
    ...sessionEvents({ info, messages: [user, answer(user, k.now(), "second", { id: "msg_000000000001" })] }),
  );
  await k.flush(info.id);
  expect((await k.messages(info.id)).map(({ id }) => id)).toEqual(["msg_fffffffff001", "msg_000000000001"]);
  expect(k.memory.archivedIds(`oc-${info.id}`)).toEqual(["msg_fffffffff001", "msg_000000000001"]);
});

test("500 retries with no idle are one incident, and the earlier turns deliver by themselves", async () => {
  const k = await midAnswer();
  await k.record(
    ...Array.from({ length: 500 }, (_, i) =>
      status(k.id, "retry", { attempt: i + 1, message: `Rate limited, wait ${i} s` }),
    ),
  );
  expect(await k.db.incidents.toArray()).toMatchObject([{ kind: "retry", count: 500 }]);
  await k.run(3_600_000);
  expect(await k.states(k.id)).toEqual(["committed", "committed", "pending", "pending"]);
});

test("the newest tail_start_id wins, also while the summary streams, and a cleared one clears", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 3);
  const boundary = prompt(session.info.id, k.now() + 10, { type: "compaction", auto: true });
  const summary = streaming(boundary, k.now() + 11);
  await k.record(
    ...sessionEvents(session),
    ...messageEvents(boundary),
    ...summary.start,
    delta(summary.part, "So far"),
  );
  for (const tail of [session.messages[2].info.id, session.messages[4].info.id, undefined]) {
    await k.record(partEvent({ ...boundary.parts[0], tail_start_id: tail }));
    await k.catchUp();
    expect((await getMessage(k.db, session.info.id, boundary.info.id)).compaction).toEqual({
      overflow: false,
      tailStartId: tail,
    });
  }
  expect(await k.messages(session.info.id)).toHaveLength(8);
});

test("unknown and misshapen parts are kept whole", async () => {
  const k = await stepped();
  const { info } = conversation(k.now(), 0);
  await k.record(
    ...sessionEvents({
      info,
      messages: [prompt(info.id, k.now(), [{ type: "hologram", depth: 3 }, textPart({ odd: true })])],
    }),
  );
  expect((await k.copy(info.id))[0].parts).toMatchObject([
    { type: "hologram", depth: 3 },
    { type: "unreadable", raw: { text: { odd: true } } },
  ]);
});

test("a message that completes before its tool does is not settled, and pruning does not make it pending again", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 1, {}, () => ["Run it", toolPart("bash", { command: "ls" }, "a.txt")]);
  const [tool] = session.messages[1].parts;
  session.messages[1].parts = [{ ...tool, state: { status: "running", input: {} } }];
  await k.record(...sessionEvents(session));
  await k.flush(session.info.id);
  expect(await k.states(session.info.id)).toEqual(["pending", "pending"]);
  await k.record(partEvent(tool));
  await k.run();
  await k.record(partEvent({ ...tool, state: { ...tool.state, time: { ...tool.state.time, compacted: 9 } } }));
  expect(await k.states(session.info.id)).toEqual(["committed", "committed"]);
});

test("an answer is not interrupted while the engine says that it is busy, and comes back to life if text follows", async () => {
  const k = await midAnswer();
  await k.record(delta(k.stream.part, "Thinking"));
  await k.run(3_600_000);
  expect((await k.last()).message.unfinished).toBe(1);
  await k.engineIs("down");
  k.recorder.addBreak();
  await k.write();
  await k.run();
  expect((await k.last()).message.interrupted).toBe(true);
  await k.record(delta(k.stream.part, " on"));
  expect(await k.last()).toMatchObject({
    message: { unfinished: 1, state: "pending" },
    parts: [{ data: { text: "Thinking on" } }],
  });
});

test("the stream waits while the disk is behind", async () => {
  const k = await midAnswer();
  expect(k.recorder.waitForRoom(1_000_000)).toBeUndefined();
  let resumed = false;
  const waiting = k.recorder.waitForRoom(8_000_000).then(() => (resumed = true));
  await Promise.resolve();
  expect(resumed).toBe(false);
  await k.write();
  expect(await waiting).toBe(true);
});
