// Starts the companion through native messaging. The optional permission is the only switch: the companion is on while
// it is granted.
import { browser } from "wxt/browser";

const PERMISSION = { permissions: ["nativeMessaging" as const] };
const REOPEN = "reopenSettings";

/** Call this directly from a click handler, before any `await`, or the browser refuses the request. */
export const allowCompanion = (allow: boolean): Promise<boolean> =>
  allow ? browser.permissions.request(PERMISSION) : browser.permissions.remove(PERMISSION);

/**
 * Caches the answer, because it is checked for each line that an agent writes. Call before the background's first
 * `await`.
 */
export function createCompanionPermitted(): () => Promise<boolean> {
  let answer: Promise<boolean> | undefined;
  for (const event of [browser.permissions.onAdded, browser.permissions.onRemoved])
    event.addListener(() => (answer = undefined));
  return () => (answer ??= browser.permissions.contains(PERMISSION));
}

/** Chromium defines the function only if the extension had the permission when it started. */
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
        // The port has just closed, and the disconnect listener is about to report why.
      }
    },
    close: () => port.disconnect(),
  };
}

/** A restart closes Keptlog's tabs, so a flag is stored to reopen the settings. */
export async function restartExtension(): Promise<void> {
  await browser.storage.local.set({ [REOPEN]: true });
  browser.runtime.reload();
}

export async function reopenSettings(): Promise<void> {
  if (!(await browser.storage.local.get(REOPEN))[REOPEN]) return;
  await browser.storage.local.remove(REOPEN);
  await browser.tabs.create({ url: `${location.origin}/options.html#companion` });
}
