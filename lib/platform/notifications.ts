// Desktop notifications. `browser.notifications` exists only once the user has granted the optional permission.
import { browser } from "wxt/browser";
import type { DesktopNotification } from "../status/badge";

const PERMISSION = { permissions: ["notifications" as const] };

/** Call this directly from a click handler, before any `await`, or the browser refuses the request. */
export const requestNotifications = (): Promise<boolean> => browser.permissions.request(PERMISSION);

export const mayNotify = (): Promise<boolean> => browser.permissions.contains(PERMISSION);

/**
 * The id contains the URL to open, because the background that showed the notification may be gone when it is clicked.
 */
const idOf = ({ url = `${location.origin}/sessions.html`, key }: DesktopNotification): string => `${url} ${key}`;

function open(id: string): void {
  void browser.tabs.create({ url: id.slice(0, id.indexOf(" ")) });
  void browser.notifications.clear(id);
}

/** Call before the background's first `await`. */
export function openNotificationsOnClick(): void {
  const listen = (): void => browser.notifications?.onClicked.addListener(open);
  listen();
  browser.permissions.onAdded.addListener(listen);
}

export async function showNotifications(notifications: DesktopNotification[], activeKeys: string[]): Promise<void> {
  if (!(await mayNotify())) return;
  for (const id of Object.keys(await browser.notifications.getAll()))
    if (!activeKeys.includes(id.slice(id.indexOf(" ") + 1))) await browser.notifications.clear(id);
  const iconUrl = `${location.origin}/icon/128.png`;
  for (const notification of notifications)
    await browser.notifications.create(idOf(notification), {
      type: "basic",
      iconUrl,
      title: notification.title,
      message: notification.message,
    });
}
