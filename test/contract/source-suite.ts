// What Keptlog needs of every source. A source's kit gives:
// - `samples()`: the texts of as many different session files as it has;
// - `agents`: by name, functions that start the real agent, and any fake that unit tests use in its place. An agent has
//   `tell()`, which plays the story and resolves with the session's id, and `fileOf(id)`. One with a server also has
//   `url`, `add()`, which makes an empty session and gives its id, `remove(id)`, and `password` if it needs one;
// - `differences`, if the agent cannot tell the story to the letter: the `model` that it names, and how a command's
//   output is `printed`.

import fc from "fast-check";
import * as v from "valibot";
import { beforeAll, expect, test } from "vitest";
import { listSince } from "../../lib/recording/catch-up.ts";
import { DEPTH, readSession } from "../../lib/recording/read-session.ts";
import { piecesOf } from "../../lib/search/searchable.ts";
import { fileContent } from "../../lib/sources/import/file-content.ts";
import { readSessionFile } from "../../lib/sources/import/read-file.ts";
import { messageIdsOf } from "../../lib/store/core/message-ranges.ts";
import { fullMessages } from "../../lib/store/core/messages.ts";
import { speakerTextsIn } from "../../lib/transcript/blocks.ts";
import { isId } from "../../lib/transcript/ids.ts";
import { isVisible } from "../../lib/transcript/message.ts";
import { isFinished } from "../../lib/transcript/parts.ts";
import { usageBy } from "../../lib/usage/report.ts";
import { backupOf, exported, importText, restore } from "../fakes/files.ts";
import { find, usageRowsOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { until } from "../rig/process.ts";
import { STORY } from "./story.ts";

function frozen(value) {
  if (typeof value === "object" && value !== null) for (const item of Object.values(Object.freeze(value))) frozen(item);
  return value;
}

const isUnique = (ids) => new Set(ids).size === ids.length;

/** The path of every value in a JSON document, as a list of keys. */
const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])])
    : [];

function withValueAt(record, path, value) {
  const copy = structuredClone(record);
  path.slice(0, -1).reduce((holder, key) => holder[key], copy)[path.at(-1)] = value;
  return copy;
}

/** Properties that every raw record must have, checked on the kit's samples. */
export function recordsSuite(source, samples) {
  const { interpreter, format } = source;
  const { schemas } = interpreter;
  let sessions;
  let messages;
  beforeAll(async () => {
    sessions = frozen((await Promise.all(samples().map(readSessionFile))).flat());
    messages = sessions.flatMap((file) => file.messages);
  });

  test("its files are recognised as its own, and other text is left to other sources", async () => {
    expect(
      new Set([...sessions.map(({ session }) => session.format), ...messages.map((message) => message.format)]),
    ).toEqual(new Set([format]));
    const { read } = await source.files.load();
    expect(["# Notes", '{"name":"app"}'].map(fileContent).flatMap(read)).toEqual([]);
  });

  test("a message has its own id and place in its session, and so has each part", () => {
    for (const file of sessions) {
      expect(isUnique(file.messages.map(({ id }) => id))).toBe(true);
      expect(isUnique(file.messages.flatMap(({ parts }) => parts.map(({ id }) => id)))).toBe(true);
      expect(file.messages.every(({ id, order }) => isId(id) && Number.isFinite(order) && order >= 0)).toBe(true);
    }
  });

  test("a record comes back from a backup as it was, and says the same each time", () => {
    const restored = (schema, raw) => v.parse(schema, JSON.parse(JSON.stringify(raw)));
    for (const { session } of sessions) {
      expect(restored(schemas.session, session.info)).toEqual(session.info);
      expect(interpreter.session(session.info)).toEqual(session.about);
    }
    for (const { info, about, parts } of messages) {
      expect(restored(schemas.message, info)).toEqual(info);
      expect(parts.map(({ data }) => restored(schemas.part, data))).toEqual(parts.map(({ data }) => data));
      expect(interpreter.message(info)).toEqual(about);
    }
  });

  test("blocks follow their parts, at most one each, also before their message has been described", () => {
    for (const { info, parts } of messages) {
      for (const known of [info, null]) {
        const ids = interpreter.blocks(known, parts).map(({ id }) => id);
        expect(ids).toEqual(parts.map(({ id }) => id).filter((id) => ids.includes(id)));
      }
    }
  });

  test("whatever its schemas pass, however odd, is interpreted", () => {
    const interpreted = {
      session: (info) => interpreter.session(info),
      message: (info) => interpreter.message(info),
      part: (data) => [interpreter.progress(data), interpreter.blocks(null, [{ id: "odd", data }]).map(piecesOf)],
    };
    const records = [
      ...sessions.map(({ session }) => ["session", session.info]),
      ...messages.flatMap(({ info, parts }) => [["message", info], ...parts.map(({ data }) => ["part", data])]),
    ];
    const property = fc.property(
      fc.constantFrom(...records),
      fc.nat(),
      fc.jsonValue({ maxDepth: 2 }),
      ([kind, raw], at, value) => {
        const paths = pathsIn(raw);
        const parsed = v.safeParse(schemas[kind], withValueAt(raw, paths[at % paths.length], value));
        if (parsed.success) expect(interpreted[kind](parsed.output)).toBeDefined();
      },
    );
    fc.assert(property, { numRuns: 3000 });
  });

  if (interpreter.blankPart) streamingSuite(interpreter);
}

function streamingSuite(interpreter) {
  const { schemas } = interpreter;
  test("streamed text goes into a part and comes out the same, and does not finish it", () => {
    const blank = frozen(interpreter.blankPart("unannounced"));
    expect(interpreter.streamedText(blank)).toBe("");
    const property = fc.property(fc.string({ unit: "binary" }), (text) => {
      const data = v.parse(schemas.part, interpreter.withStreamedText(blank, text));
      expect([interpreter.streamedText(data), isFinished(interpreter, data)]).toEqual([text, false]);
      expect(interpreter.blocks(null, [{ id: "unannounced", data }])).toMatchObject([{ text }]);
    });
    fc.assert(property);
  });
}

async function transcriptOf(k, id) {
  const messages = await fullMessages(k.db, id, await messageIdsOf(k.db, id));
  return messages
    .filter(({ message }) => isVisible(message))
    .map(({ message: { id, order, about, digests }, blocks }) => ({ id, order, about, digests, blocks }));
}

/** Has the agent play `STORY`, and follows that session through every feature. */
export function storySuite(source, start, { model = "scripted", printed = (output) => output } = {}) {
  const [works, fails] = STORY.commands.map((command) => ({ ...command, output: printed(command.output) }));
  let agent;
  let id;
  let file;
  let listener;
  beforeAll(async () => {
    agent = await start();
    listener = source.server && (await listen(source, agent));
    id = await agent.tell();
    file = await agent.fileOf(id);
  });

  async function imported(text = file, options = {}) {
    const k = await stepped(options);
    await importText(k, text);
    return k;
  }

  test("the story reads as it was told", async () => {
    const k = await imported();
    const [prompt, ...answers] = await transcriptOf(k, id);
    expect((await k.session(id)).about).toMatchObject({
      title: STORY.title,
      directory: expect.stringMatching(/app$/),
      archived: false,
    });
    expect([prompt.about.role, speakerTextsIn(prompt.blocks)]).toEqual(["user", [STORY.prompt]]);
    for (const { about } of answers)
      expect(about).toMatchObject({
        role: "assistant",
        whole: true,
        model,
        tokens: { output: expect.any(Number) },
      });
    expect(answers.flatMap(({ blocks }) => blocks)).toMatchObject([
      { type: "reasoning", text: STORY.reasoning },
      {
        type: "tool",
        call: { kind: "shell", title: works.command, output: works.output, outcome: "ok", failure: undefined },
      },
      {
        type: "tool",
        call: { kind: "shell", title: fails.command, output: fails.output, outcome: "failed", exitCode: 3 },
      },
      { type: "text", text: STORY.answer },
    ]);
  });

  test("it reaches memory once, masked and without its reasoning, under its agent's name", async () => {
    const k = await imported(file, { settings: { maskPatterns: ["ACME-\\d+"] } });
    await k.engineIs("down");
    k.wait(Date.now());
    for (let time = 0; time < 2; time++) {
      await importText(k, file);
      await k.commands.choose(id, "send");
      await k.run();
    }
    const sent = k.memory.archived(`${source.shortName}-${id}`).flatMap((row) => row.parts);
    expect(sent.map((part) => part.text ?? [part.tool_output, part.tool_status])).toEqual([
      STORY.prompt.replace("ACME-4711", "<masked>"),
      [works.output, "completed"],
      [fails.output, "error"],
      STORY.answer,
    ]);
    const [prompt] = await k.messages(id);
    expect(new Set(k.memory.archived(`${source.shortName}-${id}`).map((row) => row.turn_id))).toEqual(
      new Set([prompt.id]),
    );
    expect(new Set(await k.states(id))).toEqual(new Set(["committed"]));
  });

  test("it is found by search, and counted in usage", async () => {
    const k = await imported();
    for (const query of ["грядки role:user", "south is:error"]) expect(await find(k, id, query)).toHaveLength(1);
    const answers = (await k.messages(id)).length - 1;
    expect(usageBy(await usageRowsOf(k), "model")).toMatchObject([
      [expect.stringMatching(`${model}$`), { answers, unknown: 0 }],
    ]);
  });

  test("its own export, and a backup, give it back as it was", async () => {
    const k = await imported();
    const restored = await stepped();
    await restore(restored, await backupOf(k));
    const again = await imported((await exported(k, { ids: [id], format: "json" })).text);
    for (const copy of [restored, again]) expect(await transcriptOf(copy, id)).toEqual(await transcriptOf(k, id));
  });

  test("a masked export holds no secret, and still imports when a pattern matches its ids", async () => {
    const [{ id: firstId }] = await (await imported()).messages(id);
    const k = await imported(file, { settings: { maskPatterns: ["ACME-\\d+", "south", "Garden", firstId] } });
    const texts = {};
    for (const format of ["md", "html", "json"])
      texts[format] = (await exported(k, { ids: [id], format, mask: { secrets: [] } })).text;
    for (const text of Object.values(texts))
      expect([/ACME-4711|south|Garden/.test(text), text.includes("Грядки")]).toEqual([false, true]);
    const idsIn = async (store) => (await store.messages(id)).map((message) => message.id);
    expect(await idsIn(await imported(texts.json))).toEqual(await idsIn(k));
  });

  if (source.server) serverSuite(source, () => ({ agent, id, listener, imported }));
}

const isDeletionOf = (id) => (event) => event.kind === "session-deleted" && event.sessionId === id;

/** Connects to the agent, and collects the stream's events and the HTTP methods of our requests. */
async function listen(source, { url, password = "", add, remove }) {
  const methods = new Set();
  const spying = (address, init) => (methods.add(init.method ?? "GET"), fetch(address, init));
  const engine = await source.server.connect({ url, username: "", password, timeoutMs: 60_000, fetch: spying });
  const events = [];
  const hear = async () => {
    for await (const piece of engine.events(new AbortController().signal)) events.push(...piece.events);
  };
  // The stream breaks when the agent is stopped.
  hear().catch(() => {});
  await until("the stream", () => events.length > 0);
  // An engine can say "connected" a moment before its subscription is live.
  await until("an event", async () => {
    const id = await add();
    await remove(id);
    return until("its deletion", () => events.some(isDeletionOf(id)), 1000).catch(() => false);
  });
  events.splice(1);
  return { engine, events, methods };
}

function serverSuite(source, told) {
  test("it knows its own server, and no other", async () => {
    const { agent, listener } = told();
    expect([listener.engine.format, await listener.engine.version()]).toEqual([
      source.format,
      expect.stringMatching(/^\d+\.\d+/),
    ]);
    const other = async () => new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
    const wrongServer = await source.server.connect({
      url: agent.url,
      username: "",
      password: "",
      timeoutMs: 1000,
      fetch: other,
    });
    await expect(wrongServer.version()).rejects.toMatchObject({ kind: "wrong-server" });
  });

  test("the stream alone gives the same transcript as a file, and has no event that is not understood", async () => {
    const { id, listener, imported } = told();
    await until("the end of the turn", () => listener.events.findLast(({ kind }) => kind === "status")?.busy === false);
    const k = await stepped();
    for (const event of listener.events) if (event.sessionId === id) k.recorder.add(event);
    await k.write();
    expect(await transcriptOf(k, id)).toEqual(await transcriptOf(await imported(), id));
    expect([
      listener.events[0].kind,
      listener.events.filter(({ kind }) => kind === "unknown" || kind === "malformed"),
    ]).toEqual(["connected", []]);
  });

  test("so does a read, and pages of any size lead from the newest message back to the first", async () => {
    const {
      id,
      listener: { engine },
      imported,
    } = told();
    const k = await stepped();
    await readSession(k.ctx, engine, id, DEPTH.whole);
    const transcript = await transcriptOf(k, id);
    expect(transcript).toEqual(await transcriptOf(await imported(), id));
    for (const size of [1, 2, 100]) {
      const pages = [await engine.messages(id, size)];
      while (pages[0].cursor) pages.unshift(await engine.messages(id, size, pages[0].cursor));
      expect(pages.flatMap(({ items }) => items.filter(isVisible).map((message) => message.id))).toEqual(
        transcript.map((message) => message.id),
      );
    }
  });

  test("the listing shows the session, which is neither busy nor unrecordable", async () => {
    const {
      id,
      listener: { engine },
    } = told();
    const { about } = await engine.session(id);
    expect(await listSince(engine, about.created)).toMatchObject([
      { id, format: source.format, about: { title: STORY.title } },
    ]);
    expect([await engine.activity(id, about.directory), await engine.whyUnrecordable(id)]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test("a deletion is heard, the session is then not found, and the engine was only ever read", async () => {
    const {
      agent,
      listener: { engine, events, methods },
    } = told();
    const id = await agent.add();
    await agent.remove(id);
    await expect.poll(() => events).toContainEqual({ kind: "session-deleted", sessionId: id, format: source.format });
    await expect(engine.session(id)).rejects.toMatchObject({ kind: "not-found" });
    await expect(engine.messages(id, 5)).rejects.toMatchObject({ kind: "not-found" });
    expect([...methods]).toEqual(["GET"]);
  });
}
