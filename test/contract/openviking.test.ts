// What the pinned OpenViking really does, on the points that delivery depends on.

import { randomUUID } from "node:crypto";
import { expect, inject, test } from "vitest";
import { memoryClient } from "../rig/memory-server.ts";
import { EXTRACTION } from "../rig/model.ts";
import { until } from "../rig/process.ts";

const memory = memoryClient(...inject("memory"));
const row = (text, extra = {}) => ({
  role: "user",
  parts: [{ type: "text", text }],
  source_message_ids: ["m", "m#1"],
  ...extra,
});
const read = (uri, query = "") => memory.api("GET", `/content/read?raw=true&uri=${uri}${query}`);

async function session() {
  const id = `oc-${randomUUID()}`;
  const { uri } = (await memory.api("POST", "/sessions", { session_id: id, auto_commit_policy: null })).result;
  return {
    id,
    uri,
    append: (messages, extra) => memory.api("POST", `/sessions/${id}/messages/batch`, { messages, ...extra }),
    commit: async () => (await memory.api("POST", `/sessions/${id}/commit`, { keep_recent_count: 0 })).result,
    live: async () =>
      (await read(`${uri}/messages.jsonl`)).result
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

async function extracted(text, extra) {
  const s = await session();
  await s.append([row(text, extra)]);
  const commit = await s.commit();
  const task = async () => (await memory.api("GET", `/tasks/${commit.task_id}`)).result;
  await until("the extraction", async () => /completed|failed/.test((await task()).status));
  return { ...s, archive: commit.archive_uri, task: await task() };
}

test("creating a session twice answers 409, and reading it gives the same uri", async () => {
  const s = await session();
  expect(await memory.api("POST", "/sessions", { session_id: s.id })).toMatchObject({
    status: 409,
    error: { code: "ALREADY_EXISTS" },
  });
  expect((await memory.api("GET", `/sessions/${s.id}`)).result).toMatchObject({ uri: s.uri, auto_commit_policy: null });
  expect(s.uri).toBe(`viking://user/default/sessions/${s.id}`);
});

test("a resend duplicates, whatever its idempotency key, and there is no route that prevents it", async () => {
  const s = await session();
  for (const _ of [1, 2]) await s.append([row("yes")], { idempotency_key: "k" });
  expect(await s.live()).toHaveLength(2);
  expect((await memory.api("POST", `/sessions/${s.id}/messages/append`, {})).status).toBe(404);
  expect((await memory.api("POST", `/sessions/${s.id}/archives/archive_001/retry`, {})).status).toBe(404);
});

test("a batch holds at most 100, and one invalid entry rejects it all", async () => {
  const s = await session();
  expect((await s.append(Array(101).fill(row("x")))).status).toBe(400);
  expect((await s.append([row("good"), row("bad", { message_kind: "other" })])).status).toBe(400);
  expect(await s.live()).toEqual([]);
  expect((await s.append(Array(100).fill(row("x")))).status).toBe(200);
});

test.each([
  ["a lone surrogate", row("\ud800"), 400],
  ["null text", row(null), 500],
  ["an object as tool output", row("", { role: "assistant", parts: [{ type: "tool", tool_output: { a: 1 } }] }), 500],
])("%s is turned down every time, and nothing is stored", async (_, bad, status) => {
  const s = await session();
  for (const _ of [1, 2]) expect((await s.append([row("good"), bad])).status).toBe(status);
  expect(await s.live()).toEqual([]);
});

test("a malformed time is accepted, and an unknown part becomes text", async () => {
  const s = await session();
  await s.append([row("x", { created_at: "soon", parts: [{ type: "hologram", depth: 3 }] })]);
  expect((await s.live())[0]).toMatchObject({ created_at: "soon", parts: [{ type: "text" }] });
});

test("a commit archives at once, keeps source ids, empties the live file, and is safe to repeat", async () => {
  const s = await session();
  expect((await memory.api("GET", `/fs/ls?simple=true&uri=${s.uri}/history`)).status).toBe(404);
  await s.append([
    row(EXTRACTION.empty, { source_message_ids: ["m", "m#1", "p#2"], turn_id: "t", peer_id: "-home-dev-app" }),
  ]);
  const [before] = await s.live();
  expect(await s.commit()).toMatchObject({ status: "accepted", archive_uri: `${s.uri}/history/archive_001` });
  expect(await memory.archived(s.id)).toMatchObject([
    { id: before.id, source_message_ids: ["m", "m#1", "p#2"], turn_id: "t", peer_id: "-home-dev-app" },
  ]);
  expect(await s.live()).toEqual([]);
  expect(await s.commit()).toMatchObject({ status: "skipped", archive_uri: null });
});

test("a paged read splits a row at U+2028, and a whole read does not", async () => {
  const s = await session();
  await s.append([row("one\u2028two")]);
  expect((await read(`${s.uri}/messages.jsonl`, "&offset=0&limit=1")).result).not.toContain("two");
  expect((await s.live())[0].parts[0].text).toBe("one\u2028two");
});

test("long tool output is replaced by a preview", async () => {
  const s = await session();
  await s.append([
    row("", {
      role: "assistant",
      parts: [{ type: "tool", tool_id: "1", tool_name: "bash", tool_output: "x ".repeat(15_000) }],
    }),
  ]);
  const [stored] = await s.live();
  expect(stored.parts[0].tool_output.length).toBeLessThan(20_000);
  expect(stored.source_message_ids).toEqual(["m", "m#1"]);
});

test("a torn live file makes the session and that file answer 400, and leaves its archives readable", async () => {
  const s = await session();
  await s.append([row(EXTRACTION.empty)]);
  await s.commit();
  memory.tear(s.id);
  expect((await memory.api("GET", `/sessions/${s.id}`)).status).toBe(400);
  expect((await read(`${s.uri}/messages.jsonl`)).status).toBe(400);
  expect((await s.append([row("x")])).status).toBe(400);
  expect(await memory.archived(s.id)).toHaveLength(1);
});

test("an append creates a session that is missing, and a commit does not", async () => {
  const s = await session();
  await memory.api("DELETE", `/sessions/${s.id}`);
  expect((await memory.api("POST", `/sessions/${s.id}/commit`, {})).status).toBe(404);
  expect((await s.append([row("x")])).status).toBe(200);
});

test.concurrent("extraction leaves .done and a list of what it changed", async ({ expect }) => {
  const s = await extracted("Please add a test with every fix.");
  expect(s.task.result.memory_diff_uri).toBe(`${s.archive}/memory_diff.json`);
  expect((await read(`${s.archive}/.done`)).status).toBe(200);
  expect(JSON.parse((await read(s.task.result.memory_diff_uri)).result).operations.adds).toHaveLength(1);
  const found = await memory.api("GET", `/tasks?task_type=session_commit&resource_id=${s.id}`);
  expect(found.result.map((task) => task.task_id)).toEqual([s.task.task_id]);
});

test.concurrent("extraction that finds nothing ends as completed", async ({ expect }) => {
  const s = await extracted(EXTRACTION.empty);
  expect(s.task.status).toBe("completed");
  expect(JSON.parse((await read(`${s.archive}/memory_diff.json`)).result).operations).toEqual({
    adds: [],
    updates: [],
    deletes: [],
  });
});

test.concurrent("failed extraction leaves .failed.json, and only the raw file shows the archive", async ({
  expect,
}) => {
  const s = await extracted(EXTRACTION.fails);
  expect(s.task.status).toBe("failed");
  expect(JSON.parse((await read(`${s.archive}/.failed.json`)).result).error).toContain("refuses");
  expect((await memory.api("GET", `/sessions/${s.id}/archives/archive_001`)).status).toBe(404);
  expect(await memory.archived(s.id)).toHaveLength(1);
});

test("CORS is open", async () => {
  const res = await fetch(`${memory.url}/health`, { headers: { origin: "chrome-extension://abc" } });
  expect(res.headers.get("access-control-allow-origin")).toBeTruthy();
  expect(await res.json()).toMatchObject({ version: "0.5.2" });
});
