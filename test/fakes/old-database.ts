// Creates a database as an earlier release stored it.
import { IDBFactory, IDBKeyRange } from "fake-indexeddb";
import { openDatabase } from "../../lib/store/open.ts";

/** Writes the rows with plain IndexedDB calls. Resolves with a function that opens them with the current code. */
export async function createOldDatabase({ version, stores }) {
  const indexedDB = new IDBFactory();
  const request = indexedDB.open("keptlog", version);
  request.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, rows } of stores) {
      const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const row of rows) store.add(row);
    }
  };
  await new Promise((resolve) => (request.onsuccess = resolve));
  request.result.close();
  return (options) => openDatabase("keptlog", { indexedDB, IDBKeyRange, ...options });
}
