import type { Extension } from "./browser.ts";

/**
 * Writes rows straight into the log table, oldest first, which is faster than any engine. Open pages are not notified.
 */
export async function seedLog(ext: Extension, count: number): Promise<void> {
  // The background makes the database.
  await ext.commands.wake();
  await ext.blank.evaluate(`new Promise((resolve, reject) => {
    const kinds = [
      ["flush.queued", "info", "memory", "Flush (idle): 4 messages queued"],
      ["delivery.committed", "info", "memory", "4 messages read back from archive"],
      ["session.seen", "info", "recorder", "Recording a session in /home/dev/app"],
      ["tool.failed", "warn", "engine", "bash failed: exit 1"],
      ["extraction.done", "info", "memory", "Archive 1: 2 memories"],
    ];
    indexedDB.open("keptlog").onsuccess = ({ target: { result: db } }) => {
      const transaction = db.transaction(["logs", "meta"], "readwrite");
      const [logs, now] = [transaction.objectStore("logs"), Date.now()];
      logs.clear();
      for (let i = 0; i < ${count}; i++) {
        const [code, level, source, text] = kinds[i % kinds.length];
        const time = now - (${count} - i) * 10_000;
        logs.add({ code, level, source, message: text + " #" + i, sessionId: "ses_seeded" + (i % 50), details: { row: i }, time, firstTime: time, count: 1, fold: String(i).padStart(16, "0") });
      }
      transaction.objectStore("meta").put({ key: "logRows", value: ${count} });
      transaction.oncomplete = () => resolve(db.close());
      transaction.onabort = () => reject(transaction.error);
    };
  })`);
}
