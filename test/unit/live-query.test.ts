import Dexie from "dexie";
import { expect, onTestFinished, test } from "vitest";
import { throttledLiveQuery } from "../../lib/store/core/live-query.ts";

async function counter(name) {
  const db = new Dexie(name);
  db.version(1).stores({ rows: "++id", others: "++id" });
  await db.open();
  const seen = { counts: [], reads: 0, reading: 0, atOnce: 0 };
  async function count() {
    seen.reads++;
    seen.atOnce = Math.max(seen.atOnce, ++seen.reading);
    const rows = await db.rows.toArray();
    seen.reading--;
    return rows.length;
  }
  const stop = throttledLiveQuery(count, (value) => seen.counts.push(value), expect.unreachable);
  return { db, seen, stop };
}

test("under a run of writes it reads one at a time, shows progress, and ends on the last state", async () => {
  const { db, seen, stop } = await counter("busy");
  await expect.poll(() => seen.counts).toEqual([0]);
  let written = 0;
  while (seen.counts.length < 5) written = await db.rows.add({});
  await expect.poll(() => seen.counts.at(-1)).toBe(written);
  stop();
  expect(seen.atOnce).toBe(1);
  expect(seen.counts).toEqual(seen.counts.toSorted((a, b) => a - b));
});

test("it does not read again for a write elsewhere, or once it is stopped", async () => {
  const { db, seen, stop } = await counter("quiet");
  await expect.poll(() => seen.counts).toEqual([0]);
  // A second query, of both tables, shows when Dexie has announced each write.
  const totals = [];
  const total = async () => (await db.rows.count()) + (await db.others.count());
  onTestFinished(throttledLiveQuery(total, (value) => totals.push(value), expect.unreachable));
  await db.others.add({});
  await expect.poll(() => totals.at(-1)).toBe(1);
  stop();
  await db.rows.add({});
  await expect.poll(() => totals.at(-1)).toBe(2);
  expect(seen).toMatchObject({ reads: 1, counts: [0] });
});

test("a failed read is reported", async () => {
  const error = new Error("The disk is gone");
  const failure = new Promise((resolve) =>
    throttledLiveQuery(() => Promise.reject(error), expect.unreachable, resolve),
  );
  expect(await failure).toBe(error);
});
