// What the first release stored. The fixtures are never rewritten: a later build has to open them as they are.

import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { createSecretStore } from "../../lib/platform/extension-storage.ts";
import { readTotals } from "../../lib/store/core/meta.ts";
import { reclassifyNext } from "../../lib/store/migrations/format-6/reclassify.ts";
import { nextInBacklog } from "../../lib/store/recording/backlog.ts";
import { isAppend } from "../fakes/delivering.ts";
import { dump, restore } from "../fakes/files.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { createOldDatabase } from "../fakes/old-database.ts";
import { visible } from "../fakes/populated.ts";
import { RECORDINGS, recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { allMessages } from "../fakes/stored.ts";
import { event } from "../fakes/transcripts.ts";

const bytesOf = (name) => readFileSync(`test/fixtures/format-1/${name}`);
const jsonOf = (name) => JSON.parse(gunzipSync(bytesOf(`${name}.json.gz`)));
const expected = jsonOf("expected");

// An earlier file in this worker may have loaded the storage module without the mock.
vi.hoisted(() => vi.resetModules());
vi.mock("wxt/browser", () => ({
  browser: { storage: { local: { get: async () => JSON.parse(bytesOf("storage-local.json")) } } },
}));

async function frozenDatabase() {
  const open = await createOldDatabase(jsonOf("database"));
  return stepped({ db: open(), installedAt: expected.now, connected: false });
}

async function restoredBackup() {
  const k = await stepped({ installedAt: expected.now, connected: false });
  await restore(k, new Blob([bytesOf("backup.jsonl.gz")]));
  return k;
}

test.each([
  ["database", frozenDatabase],
  ["backup", restoredBackup],
])("the %s opens whole, with its settings, and its queue goes on from what the server holds", async (_, open) => {
  const k = await open();
  expect(await visible(k)).toMatchObject(expected.visible);

  const name = `oc-${expected.sessionId}`;
  const post = (path, body) =>
    k.memory.fetch(`http://127.0.0.1:1933/api/v1/sessions${path}`, {
      method: "POST",
      headers: {},
      body: JSON.stringify(body),
    });
  await post(`/${name}/messages/batch`, { messages: expected.archived });
  await post(`/${name}/commit`, {});
  await k.engineIs("down");
  await k.write();
  await k.commands.saveSettings({ paused: false });
  await k.run(1_500_000);
  await k.commands.verify(expected.sessionId);
  const messages = await k.messages(expected.sessionId);
  expect(k.memory.archivedIds(name)).toEqual(messages.map(({ id }) => id));
  expect([messages.map(({ state }) => state), k.codes().at(-1)]).toEqual([Array(9).fill("committed"), "verify.ok"]);
});

test("the key and the passwords are still read", async () => {
  expect(await createSecretStore().readSecrets()).toEqual(JSON.parse(bytesOf("storage-local.json")).secrets);
});

/** What the fixture of that name was made from: every recording of 1.19.5, and a revert that is only staged. */
async function recordAll(options) {
  const k = await stepped(options);
  for (const { events, version } of RECORDINGS) if (version === "1.19.5") await k.record(...events);
  const [{ info, messages }] = Object.values(recording("queued").sessions);
  await k.record(event("session.updated", { info: { ...info, revert: { messageID: messages[2].info.id } } }));
  await k.engineIs("down");
  k.recorder.addBreak();
  await k.write();
  k.wait(86_400_000);
  await k.flush(undefined, 700_000);
  return k;
}

/** The database's rows, without the fields that depend on when they were written. */
async function timeless(db) {
  const { sessions, messages, bodies, chunks, incidents } = await dump(db);
  const json = JSON.stringify({ sessions, messages, bodies, chunks, incidents }, (key, value) => {
    const isOurTime =
      /^(?:at|(?:live|changed|saved|removed|deleted|unread|active)At|unreadSince)$/.test(key) &&
      typeof value === "number";
    // `origins` is filled in at a session's next change. Format 1 counted `sendableBytes` in characters, which is close
    // enough for sizing batches.
    if (key === "origins" || key === "sendableBytes" || (key === "keepLocal" && !value)) return undefined;
    // Classifying a message again counts as a change.
    if (key === "version" && typeof value === "number") return undefined;
    // Only incidents after the upgrade raise alerts.
    if (/^(?:retrying|alarm|troubledAt|loggedError)$/.test(key)) return undefined;
    return isOurTime || key === "basis" ? value && true : value;
  });
  return JSON.parse(json);
}

test("upgraded rows are those that recording the same streams gives today", async () => {
  const db = (await createOldDatabase(jsonOf("recordings")))();
  while (await reclassifyNext(db, expected.now));
  const today = await timeless((await recordAll()).db);
  // A session that was never described has no format of its own.
  for (const session of today.sessions) session.format ??= "opencode-1";
  // Format 1 did not note which interruption it had logged.
  for (const session of today.sessions) delete session.loggedInterruption;
  expect(await timeless(db)).toEqual(today);
});

test("an import of history that was under way goes on, without the listing's diffs", async () => {
  const frozen = jsonOf("recordings");
  const [{ info }] = frozen.stores.find(({ name }) => name === "backlog").rows;
  const kept = structuredClone(info);
  Object.assign(info, { project: { id: "global" }, summary: { diffs: [{ after: "a whole file" }] } });
  const row = await nextInBacklog((await createOldDatabase(frozen))(), "", () => true);
  expect([row.format, row.about.title, row.info]).toEqual(["opencode-1", "Older", { ...kept, summary: { diffs: [] } }]);
});

test("a new install finds all that the first release delivered under the same part keys, and sends none of it", async () => {
  const memory = createFakeMemory();
  for (const [name, session] of jsonOf("recordings").memory) memory.sessions.set(name, session);
  const k = await recordAll({ memory });
  const frozen = jsonOf("recordings").stores.find(({ name }) => name === "meta").rows;
  expect(await readTotals(k.db)).toEqual(frozen.find(({ key }) => key === "totals").value);
  expect(memory.requests.filter(isAppend)).toEqual([]);
});

/** The frozen database, with sizes that make its messages move in several batches. */
function bulky() {
  const frozen = jsonOf("database");
  for (const message of frozen.stores.find(({ name }) => name === "messages").rows) message.bytes = 300_000;
  return frozen;
}

/** Opens the database in a background that dies at a given write. Resolves with whether it died. */
async function dieAtWrite(open, writes) {
  const db = open();
  let left = writes;
  const mortal = (table) => ({
    ...table,
    mutate: (request) => (left-- > 0 ? table.mutate(request) : Promise.reject(new Error("The background is dead"))),
  });
  db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (name) => mortal(core.table(name)) }) });
  await db.open().catch(() => {});
  db.close();
  return left < 0;
}

test("an upgrade that is killed at any one write ends as one that was not, and leaves the old tables empty", async () => {
  const whole = await dump((await createOldDatabase(bulky()))());
  expect([whole.messages.length, whole.chunks.length]).toEqual([50, 1]);
  expect([whole.format1Messages, whole.format1Bodies, whole.format1Chunks]).toEqual([[], [], []]);
  let writes = 0;
  for (let died = true; died; writes++) {
    const open = await createOldDatabase(bulky());
    died = await dieAtWrite(open, writes);
    expect(await dump(open())).toEqual(whole);
  }
  expect(writes).toBeGreaterThan(20);
});

test("an upgrade that is killed again and again goes on from where it was", async () => {
  const open = await createOldDatabase(bulky());
  let lives = 1;
  while (lives < 10 && (await dieAtWrite(open, 14))) lives++;
  expect(lives).toSatisfy((n) => n > 2 && n < 10);
  expect(await dump(open())).toEqual(await dump((await createOldDatabase(bulky()))()));
});

test("pages that open during an upgrade show its progress, and read nothing until it is whole", async () => {
  const open = await createOldDatabase(bulky());
  const shares = [];
  const pages = [open({ onUpgrade: (share) => shares.push(share) }), open(), open()];
  expect(await Promise.all(pages.map(async (db) => (await allMessages(db)).length))).toEqual([50, 50, 50]);
  expect([shares[0], shares.length > 2, shares.at(-1)]).toEqual([0, true, undefined]);
  expect(shares.slice(0, -1)).toEqual(shares.slice(0, -1).toSorted());

  const onUpgrade = vi.fn();
  await open({ onUpgrade }).open();
  expect(onUpgrade).not.toHaveBeenCalled();
});

test("a page that may not upgrade the database leaves it in format 1, and one that may goes ahead", async () => {
  const open = await createOldDatabase(jsonOf("database"));
  const beforeUpgrade = vi.fn().mockRejectedValueOnce(new Error("The background is older"));
  beforeUpgrade.mockImplementation(() => setImmediate());
  await expect(open({ beforeUpgrade }).messages.count()).rejects.toThrow("The background is older");
  for (let time = 0; time < 2; time++) expect(await open({ beforeUpgrade }).messages.count()).toBe(50);
  expect(beforeUpgrade).toHaveBeenCalledTimes(2);
});
