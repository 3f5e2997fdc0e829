import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { backupPathOf } from "../../lib/data/automatic-backup/files.ts";
import { retentionStep } from "../../lib/data/prune.ts";
import { backupFailure } from "../../lib/status/backup.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { backingUp } from "../fakes/backing-up.ts";
import { restore } from "../fakes/files.ts";
import { following } from "../fakes/following.ts";
import { outlineOf } from "../fakes/jsonl-files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { slowRuns } from "../tags.ts";

const DAY = 86_400_000;

async function start() {
  const k = await following();
  const backup = await backingUp(k);
  await backup.finish();
  return { k, backup };
}

async function pruneAll(k) {
  k.wait(2 * DAY);
  await k.commands.saveSettings({ keepDays: 1 });
  await retentionStep(k.ctx);
  await k.commands.saveSettings({ keepDays: 0 });
}

async function restoredBeside(old, backup, options) {
  const { file, damaged } = await backup.assembled();
  old.wait(60_000);
  const k = await following({ beside: old, connected: false, isOn: false, ...options });
  await restore(k, file);
  return Object.assign(k, { damaged });
}

const promptsOf = async (k, id) => (await outlineOf(k, id)).flatMap((line) => line.match(/^user \| (.*)/)?.[1] ?? []);
const allText = (backup) => Object.values(backup.texts()).join("");

/** The paths that are written while `work` runs. */
async function writtenBy(backup, work) {
  const paths = new Set();
  backup.onRequest = (ask, file) => void (ask === "writeBackupFile" && paths.add(file.path));
  await work();
  await backup.finish();
  return [...paths].sort();
}

test("whatever happens and wherever it is killed, a new install gets all that was not deleted, and sends nothing twice", async () => {
  const which = fc.nat(2);
  const action = fc.oneof(
    { arbitrary: fc.tuple(fc.constant("say"), which), weight: 4 },
    fc.tuple(fc.constantFrom("delete", "keep local", "rename"), which),
    { arbitrary: fc.tuple(fc.constantFrom("deliver", "prune", "back up"), fc.constant(0)), weight: 3 },
    { arbitrary: fc.tuple(fc.constant("kill"), fc.nat(7)), weight: 2 },
  );
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 8, maxLength: 24 }),
    fc.boolean(),
    async (actions, isOn) => {
      const { k: old, backup } = await start();
      const sessions = [old.claude(), old.codex(), old.claude()];
      const [kept, deleted] = [sessions.map(() => []), []];
      for (const [turn, [what, n]] of actions.entries()) {
        const { id } = sessions[n] ?? {};
        const isStored = id && (await old.session(id));
        if (what === "say") {
          sessions[n].turn(`Turn ${turn} of ${n}.`);
          kept[n].push(`Turn ${turn} of ${n}.`);
          await old.follow();
        } else if (what === "delete" && isStored) {
          await old.commands.deleteSession(id, false);
          deleted.push(...kept[n].splice(0));
        } else if (what === "keep local" && isStored) await old.commands.keepLocal(id, true);
        else if (what === "rename" && isStored) await old.commands.rename(id, `Name ${turn}`);
        else if (what === "deliver") await old.deliverAll();
        else if (what === "back up") await backup.finish();
        else if (what === "prune") await pruneAll(old);
        else if (what === "kill") await backup.killAfter(n).then(backup.texts);
      }
      await backup.finish();
      expect(deleted.filter((prompt) => allText(backup).includes(prompt))).toEqual([]);

      const k = await restoredBeside(old, backup, { isOn });
      k.isOn = true;
      await k.commands.connectMemory(LOGIN);
      await k.deliverAll();
      for (const [n, session] of sessions.entries()) {
        const [before, after, sent] = [await old.session(session.id), await k.session(session.id), k.sent(session)];
        expect(await promptsOf(k, session.id)).toEqual(kept[n]);
        if (before) expect(!!after.keepLocal).toBe(!!before.keepLocal);
        if (before?.name) expect(after.name).toBe(before.name);
        const prompts = sent.filter((text) => text !== "Noted.");
        expect(prompts).toEqual([...new Set(prompts)]);
        if (!after?.keepLocal) expect(prompts).toEqual(expect.arrayContaining(kept[n]));
      }
    },
  );
  await fc.assert(property, slowRuns(40));
});

test("only what changed is written, whichever of a session's rows that was", async () => {
  const { k, backup } = await start();
  const [one] = [k.claude(), k.codex(), k.claude()].map((session) => session.turn("First."));
  await k.deliverAll();
  await backup.finish();
  const own = [backupPathOf(one.id)];
  const [{ id: messageId }] = await k.messages(one.id);
  const link = await k.db.links.filter(({ sessionId }) => sessionId === one.id).first();
  expect(await writtenBy(backup, () => backup.killAfter(100))).toEqual([]);
  expect(await writtenBy(backup, () => k.commands.star(one.id, true, messageId))).toEqual(own);
  expect(await writtenBy(backup, () => k.db.links.put({ ...link, barren: 1 }))).toEqual(own);
  expect(await writtenBy(backup, () => k.db.commits.filter(({ sessionId }) => sessionId === one.id).delete())).toEqual(
    own,
  );
  expect(await writtenBy(backup, () => k.commands.saveSettings({ maskPatterns: ["acme"] }))).toEqual([
    "settings.jsonl.gz",
  ]);
});

test("a change during a write is written too, after a rest, but a deletion at once", async () => {
  const { k, backup } = await start();
  const session = k.claude().turn("First.");
  await k.follow();
  backup.onRequest = () => ((backup.onRequest = undefined), k.commands.rename(session.id, "Meanwhile"));
  await backup.step();
  const dueAt = await backup.step();
  expect(allText(backup)).not.toContain("Meanwhile");
  k.wait(dueAt - k.now() + 1);
  await backup.step();
  expect(allText(backup)).toContain("Meanwhile");
  await k.commands.deleteSession(session.id, false);
  await backup.step();
  expect(allText(backup)).not.toMatch(/Meanwhile|First\./);
});

test("retention waits for the backup, and what it removes stays there", async () => {
  const { k, backup } = await start();
  const session = k.claude().turn("Old.");
  await k.deliverAll();
  await pruneAll(k);
  expect(await k.session(session.id)).toBeDefined();
  await backup.finish();
  await pruneAll(k);
  await backup.finish();
  expect(await k.session(session.id)).toBeUndefined();
  expect(await (await restoredBeside(k, backup)).states(session.id)).toEqual(["committed", "committed"]);
});

test("deleting a session removes its copy from a fork's file too", async () => {
  const { k, backup } = await start();
  const session = k.claude().turn("The secret plan.");
  session.fork().turn("Forked.");
  await k.follow();
  await backup.finish();
  await k.commands.deleteSession(session.id, false);
  await backup.finish();
  expect(["The secret plan.", "Forked."].map((text) => allText(backup).includes(text))).toEqual([false, true]);
});

test("a session of several chunks comes back whole, and a kill between them leaves the earlier file", async () => {
  const { k, backup } = await start();
  const session = k.claude().turn("Small.");
  await k.follow();
  await backup.finish();
  const large = randomBytes(1_000_000).toString("hex");
  session.turn(large);
  await k.follow();
  await backup.killAfter(0);
  expect(await promptsOf(await restoredBeside(k, backup), session.id)).toEqual(["Small."]);
  await backup.finish();
  expect(allText(backup)).toContain(large);
  expect(await (await restoredBeside(k, backup)).states(session.id)).toHaveLength(4);
});

test("a folder that the user deletes is filled again, and one bad file stops no other and is reported", async () => {
  const { k, backup } = await start();
  const [blocked, other] = [k.claude().turn("Blocked."), k.claude().turn("Other.")];
  await k.follow();
  await backup.finish();
  rmSync(backup.folder, { recursive: true });
  await k.commands.rename(other.id, "Renamed");
  await backup.finish();
  expect(allText(backup)).toMatch(/Blocked\./);

  const file = join(backup.folder, backupPathOf(blocked.id));
  rmSync(file);
  mkdirSync(join(file, "in the way"), { recursive: true });
  for (const { id } of [blocked, other]) await k.commands.rename(id, "Again");
  await backup.finish();
  expect(backupFailure(await readOverview(k.db)).sentence).toContain(backupPathOf(blocked.id));
  rmSync(file, { recursive: true });
  expect(backup.texts()[backupPathOf(other.id)]).toContain("Again");
  await backup.finish();
  expect(backupFailure(await readOverview(k.db))).toBeUndefined();
});

test.each([
  ["when asked", (_, backup) => backup.checkAgain()],
  ["at the first start after a week", (k, backup) => backup.killAfter(100).then(() => k.wait(8 * DAY))],
])("missing, empty and cut files are written again %s", async (_, bringAbout) => {
  const { k, backup } = await start();
  const files = [1, 2, 3].map((n) => join(backup.folder, backupPathOf(k.claude().turn(`Turn ${n}.`).id)));
  await k.follow();
  await backup.finish();
  const before = backup.texts();
  await bringAbout(k, backup);
  rmSync(files[0]);
  writeFileSync(files[1], "");
  writeFileSync(files[2], readFileSync(files[2]).subarray(0, -4));
  await backup.finish();
  expect(backup.texts()).toEqual(before);
});

test("a damaged file is left out and named, and without its rules the restored install is paused", async () => {
  const { k: old, backup } = await start();
  const [cut, flipped, whole] = ["Cut.", "Flipped.", "Whole."].map((prompt) => old.claude().turn(prompt));
  await old.follow();
  await backup.finish();
  const change = (path, damage) =>
    writeFileSync(join(backup.folder, path), damage(readFileSync(join(backup.folder, path))));
  change(backupPathOf(cut.id), (bytes) => bytes.subarray(0, -9));
  change(backupPathOf(flipped.id), (bytes) => bytes.map((byte, i) => (i === 200 ? ~byte : byte)));
  change("settings.jsonl.gz", () => "");
  const k = await restoredBeside(old, backup);
  expect(k.damaged.sort()).toEqual([backupPathOf(cut.id), backupPathOf(flipped.id), "settings.jsonl.gz"].sort());
  expect((await k.db.sessions.toArray()).map(({ id }) => id)).toEqual([whole.id]);
  expect((await readConfig(k.db)).settings.paused).toBe(true);
});

test("every session id has a file name of its own that any system allows", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", minLength: 1, maxLength: 256 }), (id) => {
      expect(backupPathOf(id)).toMatch(/^session-[\w-]{1,100}\.jsonl\.gz$/);
      expect(backupPathOf(`${id}a`).toLowerCase()).not.toBe(backupPathOf(`${id}A`).toLowerCase());
    }),
  );
});
