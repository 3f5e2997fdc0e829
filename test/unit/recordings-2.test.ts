// Replays streams from the real OpenCode 2, and compares the result with what the engine returned afterwards.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { localReason } from "../../lib/privacy/local.ts";
import { createFrameReader } from "../../lib/sources/opencode/v2/events.ts";
import { joinMessage } from "../../lib/sources/opencode/v2/records.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { modelView } from "../fakes/reading.ts";
import { RECORDINGS_2, recording2 } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { allWithBodies } from "../fakes/stored.ts";
import { slowRuns } from "../tags.ts";

async function start({ sessions }) {
  const service = createFakeEngine2();
  for (const file of Object.values(sessions)) if (file) service.load(file);
  return stepped({ service });
}

async function replay(scenario, batch = 1) {
  const k = await start(scenario);
  for (const events of scenario.connections) {
    for (let i = 0; i < events.length; i += batch) await k.hearService(...events.slice(i, i + batch));
    k.restart();
  }
  return k;
}

/** The stored messages in the engine's shape. The engine never stores text that did not finish. */
async function copyOf(k, id) {
  const remaining = (await k.full(id)).filter(({ message }) => !message.removedAt);
  const stored = ({ data: { partial, ...data } }) => (partial ? { ...data, text: "" } : data);
  return JSON.parse(
    JSON.stringify(
      remaining.map(({ info, parts }) => joinMessage(info, parts.filter((part) => !part.removed).map(stored))),
    ),
  );
}

/** In these scenarios the events are incomplete, so the session must be read. */
const NEED_A_READ = ["attachment", "fork", "kill9", "provider-error", "stream-cut"];

describe.each(RECORDINGS_2)("$name", (scenario) => {
  const finalSessions = Object.entries(scenario.sessions).filter(([, file]) => file);

  test.each([1, 1000])("replays to the engine's final read, in batches of %i", async (batch) => {
    const k = await replay(scenario, batch);
    expect(k.codes()).not.toContain("stream.malformed");
    if (!NEED_A_READ.includes(scenario.name))
      for (const [id, { messages }] of finalSessions) expect(await copyOf(k, id)).toEqual(messages);
    await k.catchUp();
    for (const [id, file] of Object.entries(scenario.sessions)) {
      expect(!!(await k.session(id)).deletedAt).toBe(!file);
      if (file)
        expect([await copyOf(k, id), (await k.session(id)).about.title]).toEqual([file.messages, file.info.title]);
      else expect((await copyOf(k, id)).length).toBeGreaterThan(1);
    }
  });

  test("has no event that is not understood", () => {
    const read = createFrameReader();
    const changes = scenario.events.flatMap((event) => read(JSON.stringify(event)));
    expect(changes.filter(({ kind }) => /unknown|unexplained|malformed/.test(kind))).toEqual([]);
  });

  test("ends the same whatever stretch of the stream is missed, and whenever it is read", async () => {
    const place = fc.nat(scenario.events.length);
    const property = fc.asyncProperty(place, place, place, async (a, b, readAt) => {
      const k = await start(scenario);
      for (const [i, event] of scenario.events.entries()) {
        if (i === a) k.restart();
        if (i === readAt) await k.catchUp();
        if (i < a || i >= a + b) await k.hearService(event);
      }
      k.restart();
      // The second round re-reads the sessions that looked unchanged in the first.
      for (let round = 0; round < 2; round++) await k.catchUp();
      for (const [id, { messages }] of finalSessions) expect(await copyOf(k, id)).toEqual(messages);
      expect(k.codes()).not.toContain("stream.malformed");
    });
    await fc.assert(property, slowRuns(2));
  });
});

describe("what only we keep", () => {
  async function kept(name) {
    const scenario = recording2(name);
    const k = await replay(scenario);
    await k.catchUp();
    const config = await readConfig(k.db);
    const reasons = async (id = scenario.id) => {
      const session = await k.session(id);
      return (await k.messages(id)).map((message) => localReason(message, session, config));
    };
    const sent = async (id = scenario.id) => {
      await k.flush(id);
      return k.memory.archived(`oc-${id}`).flatMap((row) => row.parts.map((part) => part.text ?? part.tool_output));
    };
    return { ...k, ...scenario, reasons, sent, incidents: await k.db.incidents.toArray() };
  }

  test("the streamed text of a killed answer, marked interrupted, and delivered without the engine's own words", async () => {
    const k = await kept("kill9");
    const streamed = k.connections[0]
      .flatMap(({ type, data }) => (type === "session.text.delta" ? data.delta : []))
      .join("");
    expect(await k.sent()).toEqual(["Explain crop rotation.", streamed, "Move each crop one bed along every year."]);
    expect((await k.messages(k.id)).map((message) => !!message.interrupted)).toEqual([false, true, false, false]);
  });

  test("a stopped answer and a stopped command are delivered, with the turn after them", async () => {
    const k = await kept("abort");
    expect(await k.sent()).toHaveLength(4);
    expect(k.incidents).toMatchObject([{ kind: "aborted" }, { kind: "aborted" }]);
  });

  test("queued prompts stand where they were taken up, and a cancelled one nowhere", async () => {
    const k = await kept("queued");
    expect((await k.sent()).slice(2)).toEqual([
      "Keep it short.",
      "Beans first.",
      "Also, what about leeks?",
      "Leeks go in last.",
    ]);
    expect(JSON.stringify(await allWithBodies(k.db))).not.toContain("Never mind");
  });

  test("a reverted turn is kept, and not sent", async () => {
    const k = await kept("revert");
    expect((await k.reasons()).map((reason) => reason ?? "sent")).toEqual([
      ...["sent", "sent", "removed in the engine", "removed in the engine", "sent", "sent"],
    ]);
  });

  test("errors, retries, permission prompts and questions", async () => {
    expect((await kept("retry")).incidents).toMatchObject([{ kind: "retry", count: 2 }]);
    expect((await kept("permission")).incidents).toMatchObject([
      { text: "shell: echo shed", answer: "once" },
      { text: "shell: echo gate", answer: "reject" },
    ]);
    expect((await kept("question")).incidents).toMatchObject([{ text: "Which crop?", answer: "Peas" }]);
    expect((await kept("tool-error")).logs.filter(({ code }) => code === "tool.failed")).toHaveLength(2);
  });

  test.each(["heard", "only read"])(
    "a run that fails before it has an answer shows its error once, if %s",
    async (how) => {
      const scenario = recording2("provider-error");
      const k = how === "heard" ? await replay(scenario) : await start(scenario);
      await k.catchUp();
      const errors = k.logs.filter(({ code }) => code === "provider.error").map(({ message }) => message);
      expect(errors).toEqual(["Scripted failure 401", "Model unavailable: lab/absent"]);
      const { last, lastError } = await k.session(scenario.id);
      expect([lastError, (await k.db.incidents.toArray()).at(-1).messageId]).toEqual([errors[1], last.id]);
    },
  );

  test("a fork's copies, a subagent and a summary stay local", async () => {
    const fork = await kept("fork");
    const forked = Object.keys(fork.sessions)[1];
    expect([await fork.sent(forked), (await fork.session(forked)).parentId]).toEqual([
      ["Try squash instead.", "Squash needs more room."],
      undefined,
    ]);
    const subagent = await kept("subagent");
    expect(new Set(await subagent.reasons(Object.keys(subagent.sessions)[1]))).toEqual(new Set(["subagent"]));
    const compaction = await kept("compaction");
    expect((await compaction.sent()).filter((text) => text.includes("## Objective"))).toEqual([]);
    const seen = await modelView(compaction, compaction.id);
    expect(seen.map(({ message }) => message.preview ?? message.about.role)).toEqual([
      "other",
      "And the pots?",
      "assistant",
    ]);
  });

  test("a command that the user ran is sent like the agent's own", async () => {
    expect(await (await kept("attachment")).sent()).toEqual([
      "Here are a photo and a note.",
      "Noted, carrying on.",
      "compost\n",
    ]);
  });
});
