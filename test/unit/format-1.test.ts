// What the first release stored. The fixtures are never rewritten: a later build has to open them as they are.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { IDBFactory, IDBKeyRange } from "fake-indexeddb";
import { expect, test, vi } from "vitest";
import { createSecretStore } from "../../lib/platform/extension-storage.ts";
import { openDatabase } from "../../lib/store/open.ts";
import { restore } from "../fakes/files.ts";
import { visible } from "../fakes/populated.ts";
import { stepped } from "../fakes/stepped.ts";

const bytesOf = (name) => readFileSync(`test/fixtures/format-1/${name}`);
const jsonOf = (name) => JSON.parse(gunzipSync(bytesOf(`${name}.json.gz`)));
const expected = jsonOf("expected");

vi.mock("wxt/browser", () => ({
  browser: { storage: { local: { get: async () => JSON.parse(bytesOf("storage-local.json")) } } },
}));

/** Laid down with none of today's code. */
async function frozenDatabase() {
  const { version, stores } = jsonOf("database");
  const indexedDB = new IDBFactory();
  const request = indexedDB.open("keptlog", version);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, rows } of stores) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath);
      for (const row of rows) store.add(row);
    }
  };
  await new Promise((resolve) => (request.onsuccess = resolve));
  request.result.close();
  return stepped({
    db: openDatabase("keptlog", { indexedDB, IDBKeyRange }),
    installedAt: expected.now,
    connected: false,
  });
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
