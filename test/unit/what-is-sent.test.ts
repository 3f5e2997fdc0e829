import { expect, test } from "vitest";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { recording } from "../fakes/recordings.ts";
import { running } from "../fakes/running.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import { conversation, event, partEvent, sessionEvents, status, textPart, toolPart } from "../fakes/transcripts.ts";

const KEY = ["sk", "ant", "api03", "Zx9".repeat(12)].join("-");

test("keys in a prompt, in tool input and output, and in errors are neither sent nor logged", async () => {
  const k = await running();
  await k.commands.connectMemory({ ...LOGIN, key: "our-own-memory-key" });
  const failed = toolPart("bash", {}, undefined, { status: "error", error: `bad key ${KEY}`, title: `echo ${KEY}` });
  const session = conversation(Date.now(), 1, {}, () => [
    `Use ${KEY}`,
    [
      toolPart(
        "bash",
        { command: `curl -H 'x: ${KEY}'`, env: { password: "hunter2" } },
        `API_KEY=abc\nour-own-memory-key`,
      ),
      failed,
    ],
  ]);
  const error = {
    name: "APIError",
    data: { message: `Rejected ${KEY}`, responseHeaders: { "x-secret": "header-value" } },
  };
  k.engine.emit(
    ...sessionEvents(session),
    status(session.info.id, "retry", { attempt: 1, message: KEY }),
    event("session.error", { sessionID: session.info.id, error }),
    status(session.info.id, "idle"),
  );
  await expect.poll(() => k.logs("delivery.committed")).toHaveLength(1);
  const logs = await k.logs();
  expect(logs.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["provider.error", "provider.retry", "tool.failed"]),
  );
  const left = JSON.stringify([
    logs,
    k.memory.requests.map(({ body }) => body),
    await k.db.meta.toArray(),
    await k.db.links.toArray(),
  ]);
  for (const secret of ["Zx9Zx9", "hunter2", "=abc", "header-value", "our-own-memory-key"])
    expect(left).not.toContain(secret);
  expect((await k.texts(session.info.id))[0]).toContain(KEY);
});

test.each([
  [
    "a recalled block in a part of its own",
    [textPart("Recalled: likes tabs", { synthetic: true }), "Use vitest."],
    "Use vitest.",
  ],
  [
    "a recalled block in the prompt",
    '<openviking-context source="auto">likes tabs</openviking-context>\nUse vitest.',
    "Use vitest.",
  ],
  ["private spans", "a <private>b <private>c</private> d</private>e <PRIVATE>to the end", "a e"],
  ["a short prompt", "ok", "ok"],
  ["a log line that starts with a time", "[2026-01-02 10:11:12] ERROR boom\n", "[2026-01-02 10:11:12] ERROR boom\n"],
  ["a lone surrogate and U+2028", "a\ud800b\u2028c", "a\ufffdb\u2028c"],
  [
    "an attachment's bytes",
    ["See this", { type: "file", mime: "image/png", url: "data:image/png;base64,AAAA" }],
    "See this",
  ],
])("%s", async (_, asked, sent) => {
  const k = await delivering(1, () => [asked, "Done"]);
  await k.flush(k.id);
  expect([k.archivedTexts(), await k.states(k.id)]).toEqual([
    [sent, "Done"],
    ["committed", "committed"],
  ]);
});

test("an answer goes with its text and tool calls, without reasoning, under the plugin's names", async () => {
  const parts = [
    { type: "reasoning", text: "Hmm" },
    "Testing.",
    toolPart("bash", { command: "npm test" }, "1 failed", { metadata: { exit: 1 } }),
  ];
  const k = await delivering(1, () => ["Test it", parts]);
  await k.flush(k.id);
  expect(k.memory.archived(k.name)[1]).toMatchObject({
    role: "assistant",
    turn_id: k.ids[0],
    message_kind: "assistant_step",
    parts: [
      { type: "text", text: "Testing." },
      {
        type: "tool",
        tool_name: "bash",
        tool_input: { command: "npm test" },
        tool_output: "1 failed",
        tool_status: "error",
        duration_ms: 500,
      },
    ],
  });
});

test("tool output can be switched off, and switching it on again sends nothing twice", async () => {
  const k = await delivering(1, () => ["Look", toolPart("read", {}, "contents")], {
    settings: { sendToolOutput: false },
  });
  await k.flush(k.id);
  await k.commands.saveSettings({ sendToolOutput: true });
  await k.flush(k.id);
  expect(k.memory.archived(k.name).map((row) => row.parts[0].tool_output)).toEqual([undefined, ""]);
});

test("a subagent whose messages come before its session.created is not sent, unless subagents are", async () => {
  const k = await delivering(0);
  const child = conversation(k.now(), 1, { parentID: k.id });
  const [created, ...rest] = sessionEvents(child);
  await k.engineIs("down");
  k.hear(...rest);
  await k.write();
  await k.flush(child.info.id, 3_600_000);
  await k.record(created);
  await k.flush(child.info.id);
  expect([k.memory.sessions.size, await k.states(child.info.id)]).toEqual([0, ["local", "local"]]);
  await k.commands.saveSettings({ sendSubagents: true });
  await k.flush(child.info.id);
  expect(k.memory.archivedIds(`oc-${k.id}__subagent-${child.info.id}`)).toHaveLength(2);
});

test.each(
  ["fork", "summarize", "auto-compaction", "context-overflow"].flatMap((name) => [
    [name, "heard"],
    [name, "read"],
  ]),
)("in the recording %s, %s, nothing is sent a second time", async (name, how) => {
  const { events, sessions } = recording(name);
  const k = await stepped();
  if (how === "heard") await k.record(...events);
  else for (const session of Object.values(sessions)) k.engine.load(session);
  await k.catchUp();
  await k.flush();
  const texts = [...k.memory.sessions.keys()].flatMap(k.memory.archived).map((row) => row.parts[0].text);
  expect(texts.slice(0, 2)).toEqual(["What goes in the north bed?", "Beans go in the north bed."]);
  expect(new Set(texts).size).toBe(texts.length);
  expect(texts.join()).not.toMatch(/So far|Continue if/);
});

test("of two compactions neither summary is sent, and a prompt that the user repeats is", async () => {
  const k = await delivering(1);
  for (const _ of [1, 2]) {
    const [, summary] = await k.turn({ type: "compaction", auto: false }, "So far");
    await k.record(
      event("message.updated", { info: { ...summary.info, summary: true } }),
      event("session.compacted", { sessionID: k.id }),
    );
    await k.turn("Prompt 0", "Answer 0");
    await k.run();
  }
  expect(k.archivedTexts()).toEqual(Array(3).fill(["Prompt 0", "Answer 0"]).flat());
});

test("a committed message that gains text is pending again, and only the new text follows", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  const [part] = k.recorded.messages[1].parts;
  await k.record(partEvent({ ...part, id: "prt_more", text: "And more" }));
  k.fail(({ path }) => path.endsWith("/commit"), lost, Infinity);
  await k.flush(k.id);
  expect(await k.states(k.id)).toEqual(["committed", "pending"]);
  k.memory.intercept = undefined;
  await k.run(60_000);
  expect([k.archivedTexts(), await k.states(k.id)]).toEqual([
    ["Prompt 0", "Answer 0", "And more"],
    ["committed", "committed"],
  ]);
});

test("an edit that changes only a secret sends nothing", async () => {
  const k = await delivering(1, () => ["PASSWORD=one", "Done"]);
  await k.flush(k.id);
  await k.record(partEvent({ ...k.recorded.messages[0].parts[0], text: "PASSWORD=two" }));
  await k.flush(k.id);
  expect([k.appends().length, await k.states(k.id)]).toEqual([1, ["committed", "committed"]]);
});

test.each([
  [
    "reverts a turn",
    (k) => k.record(event("session.updated", { info: { ...k.recorded.info, revert: { messageID: k.ids[2] } } })),
    ["Prompt 0", "Answer 0"],
  ],
  [
    "adds a mask pattern",
    (k) => k.commands.saveSettings({ maskPatterns: ["Answer \\d"] }),
    ["Prompt 0", "<masked>", "Prompt 1", "<masked>"],
  ],
  ["deletes the session in the engine", (k) => k.record(event("session.deleted", { info: k.recorded.info })), []],
  ["keeps the session local", (k) => k.commands.keepLocal(k.id, true), []],
  ["keeps a folder above the project local", (k) => k.commands.saveSettings({ localProjects: ["/home/dev/"] }), []],
  [
    "keeps another project with a like name local",
    (k) => k.commands.saveSettings({ localProjects: ["/home/dev/ap"] }),
    ["Prompt 0", "Answer 0", "Prompt 1", "Answer 1"],
  ],
  ["pauses delivery", (k) => k.commands.saveSettings({ paused: true }), []],
])("what is queued respects it when, during an outage, the user %s", async (_, act, sent) => {
  const k = await delivering();
  k.fail(() => true, lost, Infinity);
  await k.flush(k.id);
  expect(await k.db.outbox.count()).toBe(1);
  await act(k);
  k.memory.intercept = undefined;
  await k.run(400_000);
  expect([k.archivedTexts(), k.memory.sessions.size]).toEqual([sent, sent.length ? 1 : 0]);
});

test("a mask pattern added while a request is unanswered doubles nothing", async () => {
  const k = await delivering(1);
  k.fail(isAppend, async (land) => land() && (await k.commands.saveSettings({ maskPatterns: ["Answer"] }), lost()));
  await k.flush(k.id, 200_000);
  expect([k.archivedIds(), await k.states(k.id)]).toEqual([k.ids, ["committed", "committed"]]);
});

test("the preview is exactly what the flush then sends", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  await k.turn(`Use ${KEY} <private>not this</private>`, [toolPart("bash", { command: "ls" }, "a.txt"), "Done"]);
  const { messages, total } = await k.commands.preview(k.id, 0);
  await k.flush(k.id);
  const sent = k.memory.archived(k.name).slice(2);
  expect([total, messages[0].parts[0].content.text]).toEqual([2, "Use <masked>"]);
  expect(messages.map(({ parts }) => parts.map(({ mark, content }) => [mark, content.text ?? content.output]))).toEqual(
    sent.map((row) => row.parts.map((part, i) => [row.source_message_ids[i + 2], part.text ?? part.tool_output])),
  );
});

test("nothing is sent before connecting; “from now on only” keeps the past local; “Send anyway” overrides", async () => {
  const k = await delivering(1, undefined, { connected: false });
  await k.flush(k.id, 400_000);
  expect(k.memory.requests).toEqual([]);
  await k.commands.connectMemory(LOGIN, "from-now");
  await k.turn("New", "New too");
  await k.flush(k.id);
  expect([k.archivedTexts(), (await k.reasons())[0]]).toEqual([["New", "New too"], "from before connecting"]);
  await k.commands.choose(k.id, "send");
  await k.run();
  expect(k.archivedTexts()).toEqual(["New", "New too", "Prompt 0", "Answer 0"]);
});

test("keeping a session local holds back what “Send anyway” queued earlier, and a later “Send anyway” overrides it", async () => {
  const k = await delivering(1, undefined, { settings: { paused: true } });
  await k.commands.connectMemory(LOGIN, "from-now");
  await k.commands.choose(k.id, "send");
  await k.run();
  await k.commands.keepLocal(k.id, true);
  await k.commands.saveSettings({ paused: false });
  await k.run();
  expect(k.archivedIds()).toEqual([]);
  await k.commands.choose(k.id, "send", [k.ids[1]]);
  await k.run();
  expect(k.archivedIds()).toEqual([k.ids[1]]);
});
