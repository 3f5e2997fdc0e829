// Tracks which sessions the open tabs show. A closed tab's URL cannot be queried, so the last known list is kept in
// `storage.session`, which survives a suspension of the background but not a browser restart.
import * as v from "valibot";
import { browser } from "wxt/browser";
import { sessionShownAt } from "../settings/address";
import { type SessionId, SessionIdSchema } from "../transcript/ids";

const Shown = v.fallback(v.array(SessionIdSchema), []);

async function shownByTab(query: { active?: true; currentWindow?: true }): Promise<Map<number | undefined, SessionId>> {
  // Without the "tabs" permission, a tab's URL is visible only on permitted hosts, and not on our own pages.
  const [tabs, ours] = await Promise.all([
    browser.tabs.query(query),
    browser.runtime.getContexts({ contextTypes: ["TAB"] }),
  ]);
  return new Map(
    tabs.flatMap((tab) => {
      const id = sessionShownAt(tab.url ?? ours.find((context) => context.tabId === tab.id)?.documentUrl ?? "");
      return id ? [[tab.id, id]] : [];
    }),
  );
}

export async function sessionInCurrentTab(): Promise<SessionId | undefined> {
  return [...(await shownByTab({ active: true, currentWindow: true })).values()][0];
}

/** Calls `onClosed` with the sessions whose last tab has closed or gone elsewhere. */
export function watchTabs(onClosed: (ids: SessionId[]) => Promise<void>, onError: (error: unknown) => void): void {
  let last = Promise.resolve();
  const removed = new Set<number | undefined>();
  async function compare(): Promise<void> {
    const before = v.parse(Shown, (await browser.storage.session.get("shown")).shown);
    const tabs = await shownByTab({});
    // Firefox still lists a tab while it reports the tab's removal.
    const shown = [...tabs].filter(([tabId]) => !removed.has(tabId)).map(([, id]) => id);
    for (const tabId of removed) if (!tabs.has(tabId)) removed.delete(tabId);
    const closed = before.filter((id) => !shown.includes(id));
    if (closed.length > 0) await onClosed(closed);
    if (String(before) !== String(shown)) await browser.storage.session.set({ shown });
  }
  const look = (): void => {
    last = last.then(compare).catch(onError);
  };
  browser.tabs.onUpdated.addListener((_, change) => {
    if (change.status || change.url) look();
  });
  browser.tabs.onRemoved.addListener((tabId) => {
    removed.add(tabId);
    look();
  });
  look();
}
