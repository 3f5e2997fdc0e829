// Desktop notifications. `browser.notifications` exists only once the user has granted the optional permission.
import { browser } from "wxt/browser";
import type { DesktopNote } from "../log/badge";

const PERMISSION = { permissions: ["notifications" as const] };

/** Call straight from a click, before any `await`. */
export const requestNotifications = (): Promise<boolean> => browser.permissions.request(PERMISSION);

export const mayNotify = (): Promise<boolean> => browser.permissions.contains(PERMISSION);

/** A note's id says where it leads, since the background that showed it may be gone by the click. */
const idOf = ({ url = `${location.origin}/sessions.html`, key }: DesktopNote): string => `${url} ${key}`;

function open(id: string): void {
  void browser.tabs.create({ url: id.slice(0, id.indexOf(" ")) });
  void browser.notifications.clear(id);
}

/** Call before the background's first `await`. */
export function openNotesOnClick(): void {
  const listen = (): void => browser.notifications?.onClicked.addListener(open);
  listen();
  browser.permissions.onAdded.addListener(listen);
}

export async function showNotes(news: DesktopNote[], standing: string[]): Promise<void> {
  if (!(await mayNotify())) return;
  for (const id of Object.keys(await browser.notifications.getAll()))
    if (!standing.includes(id.slice(id.indexOf(" ") + 1))) await browser.notifications.clear(id);
  const iconUrl = `${location.origin}/icon/128.png`;
  for (const note of news)
    await browser.notifications.create(idOf(note), {
      type: "basic",
      iconUrl,
      title: note.title,
      message: note.message,
    });
}
