// Kills a browser in the middle of a chosen transaction.
import type { Extension } from "./browser.ts";
import { until } from "./process.ts";

/** A script for the background. It keeps the transaction that puts a `row` which meets `condition` from committing. */
export const stallingScript = (condition: string): string => `{
  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function (row, ...rest) {
    const spin = () => (this.get("none").onsuccess = spin);
    if (${condition}) {
      spin();
      chrome.storage.local.set({ stalled: true });
    }
    return put.call(this, row, ...rest);
  };
}\n`;

export async function killWhenStalled(ext: Extension): Promise<void> {
  const page = await ext.open("icon/16.png");
  await until("the stall", () => page.evaluate("chrome.storage.local.get('stalled').then(({ stalled }) => stalled)"));
  await ext.kill();
}
