// Tests that the optimizations for a long queue do not change what is sent.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { keysOf, storedMessages } from "../../lib/store/core/messages.ts";
import { keyOf } from "../../lib/transcript/message.ts";
import { delivering, isAppend } from "../fakes/delivering.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { partEvent, toolPart } from "../fakes/transcripts.ts";

const isCommit = ({ path }) => path.endsWith("/commit");

/** Two batches are queued: 100 messages, and 4. */
async function backlog() {
  const k = await delivering(52, (turn) => [`ask ${turn} about PLUM`, [toolPart("bash", {}, `output ${turn}`)]]);
  await k.commands.saveSettings({ paused: true });
  await k.flush(k.id);
  await k.commands.saveSettings({ paused: false });
  expect(await k.db.outbox.count()).toBe(2);
  k.memory.requests.length = 0;
  return k;
}

/** Runs `work` during the first batch's commit, by when the second has been masked. */
function meanwhile(k, work) {
  k.fail(isCommit, async (land) => {
    const reply = land();
    await sleep(100);
    await work(k);
    return reply;
  });
}

const edit = (k, index, text) => k.record(partEvent({ ...k.recorded.messages[index].parts[0], text }));

test("one pass sends a backlog, with an append, a commit and one read for each batch", async () => {
  const k = await backlog();
  await k.drain("oldest");
  const methods = k.memory.requests.slice(k.memory.requests.findIndex(isAppend)).map(({ method }) => method);
  expect(methods.join()).toBe("POST,POST,GET,POST,POST,GET");
  expect([k.archivedIds(), (await k.session(k.id)).counts.committed]).toEqual([k.ids, 104]);
});

test.each([
  ["a new mask pattern", (k) => k.commands.saveSettings({ maskPatterns: ["PLUM"] }), "PLUM", "ask 51 about <masked>"],
  ["switching tool output off", (k) => k.commands.saveSettings({ sendToolOutput: false }), "output 51", "ask 51"],
  ["an edit", (k) => edit(k, 102, "never mind"), "ask 51", "never mind"],
  ["an edit of the same length", (k) => edit(k, 102, "ask 51 about PEAR"), "ask 51 about PLUM", "PEAR"],
  ["a skip", (k) => k.commands.choose(k.id, "skip", [k.ids[102]]), "ask 51", "ask 50"],
])("%s during one batch holds for the next", async (_, change, gone, there) => {
  const k = await backlog();
  meanwhile(k, change);
  await k.drain("oldest");
  const [, { body }] = k.appends();
  expect(body).toContain(there);
  expect(body).not.toContain(gone);
});

test.each([
  ["a pause", (k) => k.commands.saveSettings({ paused: true })],
  ["keeping the session local", (k) => k.commands.keepLocal(k.id, true)],
])("%s during one batch holds back the next", async (_, change) => {
  const k = await backlog();
  meanwhile(k, change);
  await k.run();
  expect([k.appends().length, k.archivedIds().length]).toEqual([1, 100]);
});

test("a message that changes while its batch is committed follows with no further flush", async () => {
  const k = await backlog();
  meanwhile(k, () => edit(k, 0, "on second thoughts"));
  await k.run();
  expect([k.archivedIds(), k.archivedTexts().at(-1)]).toEqual([[...k.ids, k.ids[0]], "on second thoughts"]);
  expect([(await k.session(k.id)).counts.committed, await k.db.outbox.count()]).toEqual([104, 0]);
});

test("another writer's row that lands between two batches stops the commit", async () => {
  const k = await backlog();
  const theirs = { id: "theirs", parts: [{ type: "text", text: "Hello" }] };
  meanwhile(k, () => k.memory.sessions.get(k.name).live.push(theirs));
  await k.run();
  expect([k.archivedIds().length, (await k.link()).strangers]).toEqual([100, ["theirs"]]);
});

test("a refusal of the second batch is charged to it, and Retry-After is honoured", async () => {
  const k = await backlog();
  const busy = { status: 429, headers: { "retry-after": "60" } };
  k.fail(
    (request) => isAppend(request) && request.body.includes("ask 51"),
    () => Response.json({ status: "error", error: { code: "BUSY" } }, busy),
  );
  await k.run(50_000);
  const [row] = await k.db.outbox.toArray();
  expect([row.messageIds, row.attempt, row.failure.count]).toEqual([k.ids.slice(100), undefined, 1]);
  await k.run(20_000);
  expect(k.archivedIds()).toEqual(k.ids);
});

test("a long backlog gives way to other work every few seconds", async () => {
  const k = await backlog();
  meanwhile(k, () => k.wait(5000));
  await k.drain("oldest");
  expect(k.archivedIds().length).toBe(100);
});

test("reading messages and their bodies by range finds what reading each one finds", async () => {
  const ids = fc.uniqueArray(fc.nat(120), { maxLength: 80, size: "max" }).map((list) => list.map((n) => `msg_${n}`));
  const property = fc.asyncProperty(ids, ids, async (stored, wanted) => {
    const db = newDatabase();
    // The sessions on both sides use every id that is asked for.
    const keys = [...keysOf("b", stored), ...keysOf("a", wanted), ...keysOf("c", wanted)];
    await db.messages.bulkPut(keys.map(([sessionId, id]) => ({ sessionId, id, streams: [] })));
    await db.bodies.bulkPut(keys.map(([sessionId, id]) => ({ sessionId, messageId: id, info: { sessionId, id } })));
    for (const asked of [wanted, stored]) {
      const found = (await storedMessages(db, "b", asked)).map(({ message, info }) => [
        keyOf(message),
        [info.sessionId, info.id],
      ]);
      expect(found).toEqual(
        keysOf(
          "b",
          asked.filter((id) => stored.includes(id)),
        ).map((key) => [key, key]),
      );
    }
  });
  await fc.assert(property);
});
