// Tests that the store works for agents that differ from OpenCode 1.

import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { RequestFailure } from "../../lib/connection/failure.ts";
import { DEPTH, readSession } from "../../lib/recording/read-session.ts";
import { identifyEngine } from "../../lib/sources/http/engine.ts";
import { readSessionFile } from "../../lib/sources/import/read-file.ts";
import { pagesOf } from "../../lib/store/core/message-ranges.ts";
import { fullMessages } from "../../lib/store/core/messages.ts";
import { speakerTextsIn } from "../../lib/transcript/blocks.ts";
import { delivering } from "../fakes/delivering.ts";
import { backupOf, exported, importText, restore } from "../fakes/files.ts";
import { notebookFile, registerNotebook } from "../fakes/notebook.ts";
import { find, search } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, delta, event, partEvent, sessionEvents, streaming } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

registerNotebook();

/** A copy of events under another session's id, with the same ids for messages and parts. */
const copied = (events, from, to) => JSON.parse(JSON.stringify(events).replaceAll(from, to));
const textsOf = async (k, id) => (await k.full(id)).map(({ parts }) => parts[0].data.text);

async function twoWithSameIds() {
  const k = await stepped();
  const original = conversation(k.now(), 1);
  const { id } = original.info;
  await k.record(...sessionEvents(original), ...copied(sessionEvents(original), id, "ses_second"));
  k.wait(10);
  return { k, id, original };
}

test("two sessions that stream under the same message and part ids each keep their own text", async () => {
  const steps = fc.array(
    fc.record({ isSecond: fc.boolean(), text: fc.constantFrom("a", "b", "c".repeat(3000)), write: fc.boolean() }),
    { maxLength: 12 },
  );
  const property = fc.asyncProperty(steps, async (script) => {
    const { k, id, original } = await twoWithSameIds();
    const stream = streaming(original.messages[0], k.now());
    await k.record(...stream.start, ...copied(stream.start, id, "ses_second"));
    const said = { [id]: "", ses_second: "" };
    for (const { isSecond, text, write } of script) {
      const sessionID = isSecond ? "ses_second" : id;
      said[sessionID] += text;
      k.hear(delta({ ...stream.part, sessionID }, text));
      if (write) await k.write();
    }
    await k.write();
    for (const [sessionId, text] of Object.entries(said)) expect((await textsOf(k, sessionId)).at(-1)).toBe(text);
  });
  await fc.assert(property, slowRuns(30));
});

test("a star, a removal and a receipt for a message leave its namesake in another session alone", async () => {
  const { k, id, original } = await twoWithSameIds();
  const [asked, answered] = original.messages.map(({ info }) => info.id);
  await k.commands.star(id, true, asked);
  await k.record(event("message.removed", { sessionID: id, messageID: answered }));
  await k.flush(id);
  const seen = async (sessionId) => (await k.messages(sessionId)).map(({ state, starred }) => [state, !!starred]);
  expect(await seen(id)).toEqual([
    ["committed", true],
    ["local", false],
  ]);
  expect(await seen("ses_second")).toEqual([
    ["pending", false],
    ["pending", false],
  ]);
});

test("namesakes are each found, backed up and kept when the other's session is deleted", async () => {
  const { k, id, original } = await twoWithSameIds();
  await k.record(
    partEvent({ ...original.messages[0].parts[0], sessionID: "ses_second", text: "Prompt of the second" }),
  );
  const { hits } = await search(k, "prompt");
  expect(Object.fromEntries(hits.map(({ sessionId, snippet }) => [sessionId, snippet]))).toEqual({
    [id]: "Prompt 0",
    ses_second: "Prompt of the second",
  });

  const restored = await stepped();
  await restore(restored, await backupOf(k));
  await restored.commands.deleteSession(id, false);
  expect([await textsOf(restored, id), await textsOf(restored, "ses_second")]).toEqual([
    [],
    ["Prompt of the second", "Answer 0"],
  ]);
});

test("messages are kept, paged and sent in their source's order, whatever their ids and times say", async () => {
  const property = fc.asyncProperty(
    fc.uniqueArray(fc.nat(999).map(String), { minLength: 1, maxLength: 30 }),
    async (keys) => {
      const k = await stepped();
      await importText(
        k,
        notebookFile(
          "n1",
          "Notes",
          keys.map((key) => ({ key, by: "human", cells: [{ wrote: `Note ${key}` }] })),
        ),
      );
      await k.commands.choose("n1", "send");
      await k.run();
      const paged = [];
      for await (const page of pagesOf(k.db, "n1", 7)) paged.push(...page);
      const found = await find(k, "n1", "note");
      expect([paged.map(({ id }) => id), found.map(({ id }) => id), k.memory.archivedIds("nb-n1")]).toEqual([
        keys,
        keys,
        keys,
      ]);
    },
  );
  await fc.assert(property, slowRuns(15));
});

test("a session goes on in another format: old messages stay as they were delivered, and neither agent's absence removes the other's", async () => {
  const k = await delivering(1);
  await k.flush();
  const rewritten = { key: k.ids[0], by: "human", cells: [{ wrote: "Prompt 0, as the other agent has it" }] };
  await importText(
    k,
    notebookFile(k.id, "Moved", [rewritten, { key: "new", by: "human", cells: [{ wrote: "Only here" }] }]),
  );
  await k.commands.verify(k.id);
  const messages = await fullMessages(k.db, k.id, [...k.ids, "new"]);
  expect(
    messages.map(({ message, blocks }) => [
      message.format,
      message.state,
      message.removedAt,
      ...speakerTextsIn(blocks),
    ]),
  ).toEqual([
    ["opencode-1", "committed", undefined, "Prompt 0"],
    ["opencode-1", "committed", undefined, "Answer 0"],
    ["notebook", "local", undefined, "Only here"],
  ]);
});

test("a backup that names a format which this release lacks is refused", async () => {
  const k = await delivering(1);
  const text = String(gunzipSync(await (await backupOf(k)).arrayBuffer()));
  const foreign = new Blob([gzipSync(text.replaceAll('"format":"opencode-1"', '"format":"unheard-of"'))]);
  await expect(restore(await stepped(), foreign)).rejects.toThrow("has no valid session.format");
});

test("an address is read by the source that it answers to, and otherwise the most telling failure is given", async () => {
  const failing = (kind) => ({ format: kind, version: () => Promise.reject(new RequestFailure(kind, kind)) });
  const answering = { version: async () => "2.0" };
  expect(await identifyEngine([failing("wrong-server"), answering])).toEqual({ engine: answering, version: "2.0" });
  expect(await identifyEngine([failing("wrong-server"), failing("auth")])).toMatchObject({
    failure: { kind: "auth" },
    refusedBy: "auth",
  });
  expect(await identifyEngine([failing("wrong-server")])).toMatchObject({ failure: { kind: "wrong-server" } });
});

test("a session of two formats exports for readers, and is refused as one agent's JSON", async () => {
  const k = await delivering(1);
  await importText(k, notebookFile(k.id, "Moved", [{ key: "new", by: "human", cells: [{ wrote: "Only here" }] }]));
  expect((await exported(k, { ids: [k.id], format: "md" })).text).toMatch(/Only here.*Prompt 0/s);
  await expect(exported(k, { ids: [k.id], format: "json" })).rejects.toThrow("Export it as Markdown or HTML");
});

test("a read goes back to where the last one ended, though the times on the way are older", async () => {
  const k = await stepped();
  const engineWith = async (count) => {
    const entries = Array.from({ length: count }, (_, i) => ({ key: `m${i}`, by: "bot", cells: [] }));
    const [{ session, messages }] = await readSessionFile(notebookFile("n1", "Notes", entries));
    const page = async (_, limit, end = count) => ({
      items: messages.slice(Math.max(0, end - limit), end),
      skipped: 0,
      cursor: end > limit ? end - limit : undefined,
    });
    return { url: "http://notebook.test", format: "notebook", session: async () => session, messages: page };
  };
  for (const count of [5, 60]) await readSession(k.ctx, await engineWith(count), "n1", DEPTH.tail);
  expect(await k.messages("n1")).toHaveLength(60);
});
