import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { localReason } from "../../lib/privacy/local.ts";
import { readEvents } from "../../lib/sources/http/event-stream.ts";
import { readFrame } from "../../lib/sources/opencode/v1/events.ts";
import { withoutDiffs } from "../../lib/sources/opencode/v1/records.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { RECORDINGS, recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { slowRuns } from "../tags.ts";

async function eventsOf(pieces) {
  const all = [];
  for await (const { events } of readEvents(ReadableStream.from(pieces), readFrame)) all.push(...events);
  return all;
}

/** Replays the stream, writing after every `batch` events. The engine gets no requests. */
async function replay({ streams, events }, batch = 1) {
  const k = await stepped();
  for (const event of events) k.engine.store(event);
  for (const bytes of streams) {
    for (const [i, event] of (await eventsOf([bytes])).entries()) {
      if ("sessionId" in event) k.recorder.add(event);
      if (i % batch === 0) await k.write();
    }
    k.recorder.addBreak();
    await k.write();
  }
  return k;
}

/** The engine never stores the text of a part that did not finish. */
const asEngineHasIt = (messages) =>
  messages.map(({ info, parts }) => ({
    info: withoutDiffs(info),
    parts: parts.map((part) => (part.text && part.time && !part.time.end ? { ...part, text: "" } : part)),
  }));

describe.each(RECORDINGS)("$version $name", (scenario) => {
  test.each([1, 1000])("replays to the engine's final read, in batches of %i", async (batch) => {
    const k = await replay(scenario, batch);
    expect(k.codes()).not.toContain("stream.malformed");
    for (const [id, final] of Object.entries(scenario.sessions)) {
      if (final.httpStatus === 404) {
        expect((await k.session(id)).deletedAt).toBeDefined();
        expect((await k.copy(id)).length).toBeGreaterThan(1);
        continue;
      }
      // A second OpenCode process sends no events on this stream.
      if (scenario.name !== "run-separate")
        expect(asEngineHasIt(await k.copy(id))).toEqual(asEngineHasIt(final.messages));
      const before = await k.copy(id);
      k.engine.load(final);
      await k.catchUp();
      expect(asEngineHasIt(await k.copy(id))).toEqual(asEngineHasIt(final.messages));
      if (scenario.name !== "run-separate") expect(await k.copy(id)).toEqual(before);
      expect(await k.session(id)).not.toHaveProperty("deletedAt");
    }
  });

  test("gives the same events wherever its bytes are split, and knows them all", async () => {
    for (const bytes of scenario.streams) {
      const whole = await eventsOf([bytes]);
      expect(whole.filter(({ kind }) => kind === "unknown" || kind === "malformed")).toEqual([]);
      const cuts = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { minLength: 20, maxLength: 300 });
      const property = fc.asyncProperty(cuts, async (at) => {
        const edges = [0, ...at.sort((a, b) => a - b), bytes.length];
        expect(await eventsOf(edges.slice(1).map((end, i) => bytes.subarray(edges[i], end)))).toEqual(whole);
      });
      await fc.assert(property, slowRuns(4));
    }
  });
});

test("a stream given byte by byte keeps characters that span bytes", async () => {
  const [bytes] = recording("plain").streams;
  expect(await eventsOf([...bytes].map((byte) => Uint8Array.of(byte)))).toEqual(await eventsOf([bytes]));
});

describe.each(["1.19.5", "1.15.3"])("what only we keep, from %s", (version) => {
  async function kept(name) {
    const scenario = recording(name, version);
    const k = await replay(scenario);
    const config = await readConfig(k.db);
    const reasons = async (id = scenario.id) => {
      const session = await k.session(id);
      return (await k.messages(id)).map((message) => localReason(message, session, config));
    };
    return { ...k, ...scenario, reasons, incidents: await k.db.incidents.toArray() };
  }

  test("the streamed text of a killed answer, marked interrupted, and then delivered", async () => {
    const k = await kept("kill9");
    await k.catchUp();
    await k.flush(k.id);
    const { message, parts } = (await k.full(k.id))[1];
    expect(message.interrupted).toBe(true);
    expect(parts.at(-1).data.text).toBe("Sow the beans first, then the carrots, then ");
    expect(k.memory.archived(`oc-${k.id}`)[1].parts).toEqual([
      { type: "text", text: "Sow the beans first, then the carrots, then " },
    ]);
    expect(await k.states(k.id)).toEqual(Array(4).fill("committed"));
  });

  test("reverted and removed messages and parts", async () => {
    const reverted = await kept("revert");
    expect((await reverted.messages(reverted.id)).map((message) => !!message.removedAt)).toEqual([
      false,
      false,
      true,
      true,
      false,
      false,
    ]);
    expect(await reverted.states(reverted.id)).toEqual(["pending", "pending", "local", "local", "pending", "pending"]);
    const edited = await kept("edit-and-remove");
    expect((await edited.full(edited.id))[2].parts).toMatchObject([
      { removed: true, data: { text: "And the south bed?" } },
    ]);
  });

  test("errors, retries, permission prompts and questions", async () => {
    expect((await kept("retry")).incidents).toMatchObject([{ kind: "retry", count: 2 }]);
    expect((await kept("fatal-error")).incidents).toMatchObject([{ kind: "error", text: "Scripted failure 401" }]);
    expect((await kept("abort")).incidents).toMatchObject([{ kind: "aborted" }]);
    expect((await kept("permission")).incidents).toMatchObject([
      { text: "bash: echo shed", answer: "once" },
      { text: "bash: echo gate", answer: "reject" },
    ]);
    expect((await kept("question")).incidents).toMatchObject([{ text: "Which crop?", answer: "Peas" }]);
    const unknown = await kept("unknown-model");
    expect((await unknown.session(unknown.id)).lastError).toContain("ModelNotFound");
  });

  test("the text that streamed into a session while it was deleted, which is not sent", async () => {
    const k = await kept("delete-while-busy");
    await k.flush(k.id);
    expect((await k.full(k.id))[1].parts[1].data.text).toContain("until the frost has gone");
    expect(k.memory.sessions.size).toBe(0);
  });

  test("why repeats stay local", async () => {
    const overflow = await kept("context-overflow");
    expect((await overflow.reasons()).slice(4)).toEqual([
      undefined,
      "nothing to send",
      "nothing to send",
      "compaction summary",
      "repeated after an overflow",
      undefined,
    ]);
    const fork = await kept("fork");
    expect(await fork.reasons(Object.keys(fork.sessions)[1])).toEqual(Array(4).fill("copied by a fork"));
    const subagent = await kept("subagent");
    expect(new Set(await subagent.reasons(Object.keys(subagent.sessions)[1]))).toEqual(new Set(["subagent"]));
  });
});

test("an attempt that the engine abandoned is kept, and not sent", async () => {
  const scenario = recording("stream-cut");
  const k = await replay(scenario);
  await k.flush(scenario.id);
  expect((await k.full(scenario.id))[1].parts[1].data.text).toBe("Sow the beans first, then ");
  expect(k.memory.archived(`oc-${scenario.id}`)[1].parts).toEqual([
    { type: "text", text: "Beans first, tomatoes last." },
  ]);
});

test("a session on the second runtime is flagged", async () => {
  const scenario = recording("v2-session");
  const k = await replay(scenario);
  expect((await k.db.sessions.bulkGet(Object.keys(scenario.sessions))).map((session) => session.unrecordable)).toEqual([
    undefined,
    expect.stringContaining("second runtime"),
  ]);
  expect(k.codes()).toContain("session.not-recordable");
});
