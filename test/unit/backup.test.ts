import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { BACKUP_VERSION } from "../../lib/data/model/backup-format.ts";
import { retentionStep } from "../../lib/data/prune.ts";
import { restoreBackup } from "../../lib/data/read-backup.ts";
import { writeLogs } from "../../lib/store/log/logs.ts";
import { delivering } from "../fakes/delivering.ts";
import { backupOf, dump, restore, sample } from "../fakes/files.ts";
import { importBytes } from "../fakes/jsonl-files.ts";
import { KEY, populated, visible } from "../fakes/populated.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import { conversation, messageEvents, sessionEvents } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

let from;
let file;
let packed;
let text;
beforeAll(async () => {
  from = await populated();
  file = await backupOf(from);
  packed = Buffer.from(await file.arrayBuffer());
  text = String(gunzipSync(packed));
});

/** Another browser, installed an hour later, with the same servers. */
const later = ({ engine, memory, now }, options = {}) =>
  stepped({ engine, memory, installedAt: now() + 3_600_000, connected: false, ...options });

test("a new install shows all that the old one did, but holds no key, and a second restore changes nothing", async () => {
  const to = await later(from);
  for (const _ of [1, 2]) {
    await restore(to, file);
    expect(await visible(to)).toEqual(await visible(from));
  }
  expect([text.includes(KEY), await to.commands.storedSecrets()]).toEqual([false, { passwords: [] }]);
});

test("a backup that is given to the import is recognised, and nothing of it is written", async () => {
  const to = await later(from);
  for (const bytes of [packed, text]) expect(await importBytes(to, bytes)).toEqual({ kind: "backup" });
  expect(await to.db.sessions.count()).toBe(0);
});

test("whatever the old browser delivers before or after its backup, the restored one delivers the rest, once", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom("turn", "flush"), { maxLength: 4 }), fc.nat(4), async (steps, at) => {
      const old = await delivering();
      const run = async (some) => {
        for (const step of some) await (step === "turn" ? old.turn("yes", "ok") : old.flush());
      };
      await run(steps.slice(0, at));
      const backup = await backupOf(old);
      await run(steps.slice(at));
      const to = await later(old);
      await restore(to, backup);
      await to.catchUp();
      await to.flush();
      expect([old.archivedIds(), new Set(await to.states(old.id))]).toEqual([old.ids, new Set(["committed"])]);
    }),
    slowRuns(15),
  );
});

test("restoring adds to what is there: sessions, newer messages, privacy rules and the log all stay", async () => {
  const to = await later(from, { settings: { maskPatterns: ["OURS"], sendToolOutput: false } });
  const ours = conversation(to.now(), 1);
  to.hear(...sessionEvents(ours));
  await to.write();
  await writeLogs(to.db, [{ code: "engine.connected", message: "Ours", time: to.now() }], 5000);
  await restore(to, file);
  const { config, logs } = await visible(to);
  expect(await to.copy(ours.info.id)).toEqual(ours.messages);
  expect(config.settings).toMatchObject({ maskPatterns: ["OURS", "ACME-\\d+"], sendToolOutput: false, logLimit: 5000 });
  expect(logs).toEqual([...(await visible(from)).logs, expect.objectContaining({ message: "Ours" })]);
});

test("what the backup committed to another server is not sent to ours unasked", async () => {
  const old = await delivering();
  await old.flush();
  await old.turn("Pending", "Too");
  const to = await stepped({ installedAt: old.now() + 1000, connected: false });
  await to.commands.connectMemory({ ...LOGIN, url: "http://127.0.0.1:1934" });
  await restore(to, await backupOf(old));
  expect(await to.states(old.id)).toEqual([...Array(4).fill("local"), "pending", "pending"]);
});

test.each([
  [false, "committed"],
  [true, "local"],
])(
  "a session deleted since (on the server too: %s) is left out, and comes back as %s when asked for",
  async (onServer, state) => {
    const k = await delivering();
    await k.flush();
    await k.turn("Pending", "Too");
    const backup = await backupOf(k);
    await k.commands.deleteSession(k.id, onServer);
    expect([await restore(k, backup), await k.session(k.id)]).toEqual([{ messages: 6 }, undefined]);
    await restore(k, backup, true, true);
    expect(await k.states(k.id)).toEqual([...Array(4).fill(state), ...Array(2).fill(onServer ? "local" : "pending")]);
  },
);

test("on another computer, whose engine never had them, pending messages stay pending and are delivered", async () => {
  const old = await delivering();
  await old.catchUp();
  const to = await stepped({ memory: old.memory, installedAt: old.now() + 1000, connected: false });
  await restore(to, await backupOf(old));
  await to.catchUp();
  await to.flush();
  expect(old.archivedIds()).toEqual(old.ids);
});

test("what was deleted before the backup stays deleted, though the new install has read it again", async () => {
  const old = await delivering();
  await old.commands.deleteSession(old.id, true);
  const backup = await backupOf(old);
  const to = await later(old);
  old.wait(7_200_000);
  to.wait(7_200_000);
  const turn = await old.turn("New", "New");
  to.hear(...turn.flatMap(messageEvents));
  await to.write();
  await to.read();
  await restore(to, backup);
  await to.flush();
  expect([await to.states(old.id), old.archivedIds()]).toEqual([["committed", "committed"], old.ids.slice(4)]);
});

test("retention takes nothing while a restore is under way", async () => {
  const old = await delivering();
  const to = await stepped({ installedAt: old.now() + 5 * 86_400_000, settings: { keepDays: 1 } });
  await old.catchUp();
  await restoreBackup(to.db, await backupOf(old), { withSettings: true }, to.now(), () => {});
  await retentionStep(to.ctx);
  expect(await to.messages(old.id)).toHaveLength(4);
});

test("a receipt that Verify has withdrawn does not come back", async () => {
  const k = await delivering();
  await k.flush();
  const backup = await backupOf(k);
  await k.memory.fetch(`http://127.0.0.1:1933/api/v1/sessions/${k.name}`, { method: "DELETE", headers: {} });
  await k.commands.verify(k.id);
  await restore(k, backup);
  expect(await k.states(k.id)).toEqual(Array(4).fill("pending"));
});

test.each([
  [
    "a newer format",
    () => gzipSync(text.replace(`"version":${BACKUP_VERSION}`, '"version":99')),
    /format 99, from a newer Keptlog/,
  ],
  ["an export", () => sample("clean"), /not a Keptlog backup/],
  ["an unpacked backup", () => text.repeat(3), /without unpacking/],
  ["an empty file", () => "", /not a Keptlog backup/],
  ["a lost line", () => gzipSync(text.replace(/^\{"kind":"message".*\n/m, "")), /lines are missing/],
  ["a lost end", () => gzipSync(text.replace(/\{"kind":"end".*\n/, "")), /lines are missing/],
  [
    "a bad row near the end",
    () => gzipSync(text.replace('{"kind":"gap","gap":{', '{"kind":"gap","gap":1,"x":{')),
    /line \d+ has no valid gap/,
  ],
])("%s is refused, and nothing changes", async (_, bytes, cause) => {
  const k = await delivering();
  const before = await dump(k.db);
  await expect(restore(k, new Blob([bytes()]))).rejects.toThrow(cause);
  expect(await dump(k.db)).toEqual(before);
});

test("a backup that is cut or has a flipped bit anywhere is refused, and nothing changes", async () => {
  const k = await delivering();
  const before = await dump(k.db);
  await fc.assert(
    // The first ten bytes are gzip's header, whose time and system fields are not checked.
    fc.asyncProperty(fc.integer({ min: 10, max: packed.length - 1 }), fc.boolean(), async (at, cut) => {
      const bytes = cut ? packed.subarray(0, at) : packed.map((byte, i) => (i === at ? byte ^ 1 : byte));
      await expect(restore(k, new Blob([bytes]))).rejects.toThrow(/damaged/);
    }),
    slowRuns(60),
  );
  expect(await dump(k.db)).toEqual(before);
});

test("a backup from a clock that was ahead is delivered without waiting for that time", async () => {
  const ahead = await delivering(0, undefined, { connected: false });
  const k = await later(ahead, { connected: true });
  ahead.wait(86_400_000);
  await ahead.turn("Hello", "Hi");
  await restore(k, await backupOf(ahead));
  await k.flush(ahead.id);
  expect(ahead.archivedIds()).toEqual(ahead.ids);
});
