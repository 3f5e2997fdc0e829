import { expect, onTestFinished, test } from "vitest";
import { NEVER } from "../../lib/jobs/loop.ts";
import { createScheduler } from "../../lib/jobs/scheduler.ts";
import { newDatabase } from "../fakes/stepped.ts";

/** Starts one job for each entry of `watched`, and counts its runs by name. */
async function startCounting(watched) {
  const [db, stop, runs] = [newDatabase(), new AbortController(), {}];
  onTestFinished(() => stop.abort());
  await db.open();
  const start = createScheduler(db, { now: Date.now, signal: stop.signal, onError: expect.unreachable });
  for (const [name, job] of Object.entries(watched))
    start({ ...job, step: async () => ((runs[name] = (runs[name] ?? 0) + 1), NEVER) });
  await expect.poll(() => Object.keys(runs)).toHaveLength(Object.keys(watched).length);
  return { db, runs };
}

test("a write wakes only the jobs that name its table", async () => {
  const { db, runs } = await startCounting({ other: { wakesOn: ["outbox"] }, indexer: { wakesOn: ["stale"] } });
  await db.stale.add({ sessionId: "a" });
  await expect.poll(() => runs.indexer).toBe(2);
  expect(runs.other).toBe(1);
});

test("a write to one key of `meta` wakes the jobs that name that key, or the whole table", async () => {
  const { db, runs } = await startCounting({
    other: { wakesOn: ["meta.config"] },
    vault: { wakesOn: ["meta.vault"] },
    any: { wakesOn: ["meta"] },
  });
  await db.meta.put({ key: "vault", value: {} });
  await expect.poll(() => [runs.vault, runs.any]).toEqual([2, 2]);
  expect(runs.other).toBe(1);
});

test("neither a job that has ended nor a transaction that was rolled back causes a run", async () => {
  const end = new AbortController();
  const { db, runs } = await startCounting({
    ended: { wakesOn: ["stale"], until: end.signal },
    rolledBack: { wakesOn: ["tallies"] },
    indexer: { wakesOn: ["stale"] },
  });
  end.abort();
  const failing = db.transaction("rw", db.tallies, async () => {
    await db.tallies.add({ uri: "a" });
    throw new Error("Rolled back");
  });
  await expect(failing).rejects.toThrow("Rolled back");
  await db.stale.add({ sessionId: "a" });
  await expect.poll(() => runs.indexer).toBe(2);
  expect(runs).toMatchObject({ ended: 1, rolledBack: 1 });
});
