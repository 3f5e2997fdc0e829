// Starting the companion. The permission is optional, and is the only switch: it is on while the browser grants it.
import { browser } from "wxt/browser";

const PERMISSION = { permissions: ["nativeMessaging" as const] };
const REOPEN = "reopenSettings";

/** Call straight from a click, before any `await`. */
export const allowCompanion = (allow: boolean): Promise<boolean> =>
  allow ? browser.permissions.request(PERMISSION) : browser.permissions.remove(PERMISSION);

/** Remembers its answer, since it is asked for each line that an agent writes. Call before the first `await`. */
export function createCompanionPermitted(): () => Promise<boolean> {
  let answer: Promise<boolean> | undefined;
  for (const event of [browser.permissions.onAdded, browser.permissions.onRemoved])
    event.addListener(() => (answer = undefined));
  return () => (answer ??= browser.permissions.contains(PERMISSION));
}

/** Chromium adds the function only to an extension that starts with the permission. */
export const mayConnectNative = (): boolean => typeof browser.runtime.connectNative === "function";

export function connectNative<Message>(
  name: string,
  listener: { onMessage(message: Message): void; onClose(reason: string): void },
): { post(request: object): void; close(): void } {
  const port = browser.runtime.connectNative(name);
  port.onMessage.addListener((message: Message) => listener.onMessage(message));
  port.onDisconnect.addListener(() => {
    const error: { message?: string } | undefined = Reflect.get(port, "error") ?? browser.runtime.lastError;
    listener.onClose(error?.message ?? "");
  });
  return {
    post(request) {
      try {
        port.postMessage(request);
      } catch {
        // It has just closed, and the listener above is about to say why.
      }
    },
    close: () => port.disconnect(),
  };
}

/** It closes Keptlog's tabs, so the settings are opened again. */
export async function restartExtension(): Promise<void> {
  await browser.storage.local.set({ [REOPEN]: true });
  browser.runtime.reload();
}

export async function reopenSettings(): Promise<void> {
  if (!(await browser.storage.local.get(REOPEN))[REOPEN]) return;
  await browser.storage.local.remove(REOPEN);
  await browser.tabs.create({ url: `${location.origin}/options.html#companion` });
}
