// Starts the companion through native messaging. It is on while the browser grants the permission. The copy that
// `keptlog setup` installs requires the permission, and cannot give it up, so a stored flag can turn it off too.
import { browser } from "wxt/browser";

const PERMISSION = { permissions: ["nativeMessaging" as const] };
const TURNED_OFF = "companionTurnedOff";
const REOPEN = "reopenSettings";

/** Call this directly from a click handler, before any `await`, or the browser refuses the request. */
export async function allowCompanion(allow: boolean): Promise<boolean> {
  const isRequired = browser.runtime.getManifest().permissions?.includes("nativeMessaging");
  const isDone = isRequired || (await browser.permissions[allow ? "request" : "remove"](PERMISSION));
  if (isDone) await browser.storage.local.set({ [TURNED_OFF]: isRequired && !allow });
  return isDone;
}

async function isCompanionOn(): Promise<boolean> {
  const [isGranted, stored] = await Promise.all([
    browser.permissions.contains(PERMISSION),
    browser.storage.local.get(TURNED_OFF),
  ]);
  return isGranted && !stored[TURNED_OFF];
}

/**
 * Caches the answer, because it is checked for each line that an agent writes. Call before the background's first
 * `await`.
 */
export function createCompanionPermitted(onChange: () => void): () => Promise<boolean> {
  let answer: Promise<boolean> | undefined;
  function forget(): void {
    answer = undefined;
    onChange();
  }
  for (const event of [browser.permissions.onAdded, browser.permissions.onRemoved]) event.addListener(forget);
  browser.storage.local.onChanged.addListener((changes) => TURNED_OFF in changes && forget());
  return () => (answer ??= isCompanionOn());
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

/** A restart closes Keptlog's tabs, so the section at which to reopen the settings is stored. */
export async function restartExtension(section: string): Promise<void> {
  await browser.storage.local.set({ [REOPEN]: section });
  browser.runtime.reload();
}

export async function reopenSettings(): Promise<void> {
  const { [REOPEN]: section } = await browser.storage.local.get(REOPEN);
  if (typeof section !== "string") return;
  await browser.storage.local.remove(REOPEN);
  await browser.tabs.create({ url: `${location.origin}/options.html#${section}` });
}
