// Messages read the same whether they are rows or in blocks, and moving them loses nothing.
import fc from "fast-check";
import { expect, test } from "vitest";
import { createCompactor } from "../../lib/data/compactor.ts";
import { indexSome } from "../../lib/search/index/indexer.ts";
import { compactSession } from "../../lib/store/blocks/compact.ts";
import { idHashOf } from "../../lib/store/blocks/encoding.ts";
import { writeMessages } from "../../lib/store/blocks/write.ts";
import { messageTables } from "../../lib/store/core/database.ts";
import { messagesBefore, messagesFrom, messagesOf } from "../../lib/store/core/message-ranges.ts";
import { storedMessages } from "../../lib/store/core/messages.ts";
import { byPosition } from "../../lib/transcript/ids.ts";
import { newMessage } from "../../lib/transcript/message.ts";
import { delivering } from "../fakes/delivering.ts";
import { dump } from "../fakes/files.ts";
import { newDatabase } from "../fakes/stepped.ts";

const SESSION = "ses_1";
const CLOCK = { now: 1000, restMs: 100 };

const write = (db, writes) =>
  db.transaction("rw", messageTables(db), async () => writeMessages(db, { sessionId: SESSION, ...writes }, CLOCK));

function stored({ id, order = 0, state = "local", isRecent = false, text = id }) {
  const message = { ...newMessage([SESSION, id], "opencode-1", isRecent ? CLOCK.now : 0), order, state };
  return { message, info: { text }, parts: [] };
}

const compact = (db) => compactSession(db, SESSION, { ...CLOCK, now: 2 * CLOCK.now });

const someId = fc.nat(40).map((n) => `msg_${n}`);
const change = fc.record({
  id: someId,
  order: fc.nat(20),
  state: fc.constantFrom("local", "committed", "committed", "pending"),
  isRecent: fc.boolean(),
  // The long text fills a block.
  text: fc.constantFrom("one\ntwo", "\ud800 half a character", "é😀", "x".repeat(40_000)),
  keepsBody: fc.boolean(),
});
const operation = fc.oneof(
  { weight: 3, arbitrary: fc.record({ puts: fc.uniqueArray(change, { selector: ({ id }) => id, maxLength: 25 }) }) },
  fc.record({ removedIds: fc.uniqueArray(someId) }),
  fc.constant({ compacts: true }),
);

test("any sequence of writes, removals and compactions reads like a plain list", async () => {
  const property = fc.asyncProperty(fc.array(operation), fc.nat(20), fc.nat(12), async (operations, order, limit) => {
    const [db, model] = [newDatabase(), new Map()];
    for (const { puts = [], removedIds = [], compacts } of operations) {
      const writes = puts.map((put) => {
        const [before, { message, ...body }] = [model.get(put.id), stored(put)];
        const keepsBody = before && put.keepsBody;
        model.set(put.id, keepsBody ? { ...before, message } : { message, ...body });
        return { message, body: keepsBody ? undefined : body, isNew: !before };
      });
      for (const id of removedIds) model.delete(id);
      await (compacts ? compact(db) : write(db, { puts: writes, removedIds }));
    }
    const all = [...model.values()].sort((a, b) => byPosition(a.message, b.message));
    const [messages, at] = [all.map(({ message }) => message), { order, id: "msg_2" }];
    expect(await messagesOf(db, SESSION)).toEqual(messages);
    expect(await storedMessages(db, SESSION, ["absent", ...messages.map(({ id }) => id)])).toEqual(all);
    const [before, from] = [true, false].map((isBefore) =>
      messages.filter((one) => byPosition(one, at) < 0 === isBefore),
    );
    expect(await messagesFrom(db, SESSION, at, limit + 1)).toEqual(from.slice(0, limit + 1));
    expect(await messagesBefore(db, SESSION, at, limit + 1)).toEqual(before.reverse().slice(0, limit + 1));
    // Nothing is stored twice, and nothing that was removed is left.
    expect((await dump(db)).bodies).toHaveLength(model.size);
    await compact(db);
    expect(await db.messages.count()).toBe(messages.filter(({ state }) => state === "pending").length);
  });
  await fc.assert(property, { numRuns: 60 });
});

test("two ids with one hash stay two messages", async () => {
  const byHash = new Map();
  let second = "0";
  for (; !byHash.has(idHashOf(second)); second = String(Number(second) + 1)) byHash.set(idHashOf(second), second);
  const [db, first] = [newDatabase(), byHash.get(idHashOf(second))];
  const put = ({ message, ...body }) => write(db, { puts: [{ message, body, isNew: true }] });
  await put(stored({ id: first }));
  expect(await storedMessages(db, SESSION, [second])).toEqual([]);
  await put(stored({ id: second, state: "pending" }));
  expect((await storedMessages(db, SESSION, [first, second])).map(({ info }) => info.text)).toEqual([first, second]);
  await write(db, { removedIds: [second] });
  expect((await messagesOf(db, SESSION)).map(({ id }) => id)).toEqual([first]);
});

test("a compaction that is killed at any write loses nothing, and nothing is sent again after it", async () => {
  const k = await delivering(4);
  await k.flush(k.id);
  for (let after = 0; after !== undefined; ) after = await indexSome(k.db, after);
  const contents = async () =>
    (({ messages, bodies }) => JSON.parse(JSON.stringify({ messages, bodies })))(await dump(k.db));
  const [before, requests] = [await contents(), k.memory.archived(k.name).length];
  let writesLeft = Infinity;
  const mortal = (table) => ({
    ...table,
    mutate: (request) => (writesLeft-- > 0 ? table.mutate(request) : Promise.reject(new Error("Killed"))),
  });
  k.db.close({ disableAutoOpen: false });
  k.db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (name) => mortal(core.table(name)) }) });
  let lives = 0;
  for (let next = 0; next === 0; lives++) {
    writesLeft = lives;
    k.wait(3_600_000);
    next = await createCompactor(k.db, k.now, (work) => work())().catch(() => 0);
    expect(await contents()).toEqual(before);
  }
  writesLeft = Infinity;
  expect([lives > 4, await k.db.messages.count()]).toEqual([true, 0]);
  expect(await k.db.bodyBlocks.toArray()).toMatchObject([{ isDeflated: true }]);
  await k.flush(k.id);
  expect(k.memory.archived(k.name)).toHaveLength(requests);
});
