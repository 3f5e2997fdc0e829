// The short cuts that a backlog takes must not change what is sent.
import fc from "fast-check";
import { expect, test } from "vitest";
import { messagesById } from "../../lib/store/reads.ts";
import { delivering } from "../fakes/delivering.ts";
import { newDatabase } from "../fakes/stepped.ts";
import { partEvent, toolPart } from "../fakes/transcripts.ts";

/** Two batches are queued, and the first has been delivered, so the second is already masked. */
async function betweenBatches() {
  const k = await delivering(52, (turn) => [`ask ${turn} about PLUM`, [toolPart("bash", {}, `output ${turn}`)]]);
  await k.commands.saveSettings({ paused: true });
  await k.flush(k.id);
  await k.commands.saveSettings({ paused: false });
  await k.drain("oldest");
  expect([k.archivedIds().length, await k.db.outbox.count()]).toEqual([100, 1]);
  k.memory.requests.length = 0;
  return k;
}

test("a batch that follows another takes an append, a commit and one read", async () => {
  const k = await betweenBatches();
  await k.drain("oldest");
  expect(k.memory.requests.map(({ method }) => method)).toEqual(["POST", "POST", "GET"]);
  expect([k.archivedIds(), (await k.session(k.id)).counts.committed]).toEqual([k.ids, 104]);
});

test.each([
  ["a new mask pattern", (k) => k.commands.saveSettings({ maskPatterns: ["PLUM"] }), "PLUM", "ask 51 about [masked]"],
  ["switching tool output off", (k) => k.commands.saveSettings({ sendToolOutput: false }), "output 51", "ask 51"],
  [
    "an edit",
    (k) => k.record(partEvent({ ...k.recorded.messages[102].parts[0], text: "never mind" })),
    "ask 51",
    "never mind",
  ],
])("%s between two batches holds for the second", async (_, change, gone, there) => {
  const k = await betweenBatches();
  await change(k);
  await k.drain("oldest");
  const [{ body }] = k.appends();
  expect(body).toContain(there);
  expect(body).not.toContain(gone);
});

test("another writer's row that lands between two batches stops the commit", async () => {
  const k = await betweenBatches();
  k.memory.sessions.get(k.name).live.push({ id: "theirs", parts: [{ type: "text", text: "Hello" }] });
  await k.run();
  expect([k.archivedIds().length, (await k.link()).strangers]).toEqual([100, ["theirs"]]);
});

test("reading messages by their range finds what reading each one finds", async () => {
  const ids = fc.uniqueArray(fc.nat(120), { maxLength: 80, size: "max" }).map((list) => list.map((n) => `msg_${n}`));
  const property = fc.asyncProperty(ids, ids, async (stored, wanted) => {
    const db = newDatabase();
    await db.messages.bulkPut(stored.map((id) => ({ id })));
    const found = await messagesById(db, wanted);
    expect(found.map(({ id }) => id)).toEqual(wanted.filter((id) => stored.includes(id)));
  });
  await fc.assert(property);
});
