// Comlink over `runtime.Port`. Each call opens its own port, so if the background is killed only that call fails, and
// the next call starts a new background.
import { type Endpoint, expose, wrap } from "comlink";
import { type Browser, browser } from "wxt/browser";
import type { Commands } from "../service/commands/types";

const PORT = "commands";
type Call = (name: keyof Commands, ...args: unknown[]) => Promise<unknown>;

function endpoint(port: Browser.runtime.Port): Endpoint & { close: () => void } {
  const target = new EventTarget();
  let open = true;
  port.onMessage.addListener((data) => target.dispatchEvent(new MessageEvent("message", { data })));
  port.onDisconnect.addListener(() => {
    open = false;
  });
  return {
    close() {
      open = false;
      port.disconnect();
    },
    // The port may be closed: a popup often closes before its response, and Comlink posts a last message when a proxy
    // is garbage-collected.
    postMessage: (message) => open && port.postMessage(message),
    addEventListener: target.addEventListener.bind(target),
    removeEventListener: target.removeEventListener.bind(target),
  };
}

/** Call before the background's first `await`, or the connection that woke it is missed. */
export function serveCommands(commands: () => Promise<Commands>): void {
  // Chromium's ports carry JSON, which turns an undefined argument into null.
  const call: Call = async (name, ...args) =>
    Reflect.apply(
      (await commands())[name],
      undefined,
      args.map((arg) => arg ?? undefined),
    );
  browser.runtime.onConnect.addListener((port) => {
    if (port.name === PORT) expose(call, endpoint(port));
  });
}

const call: Call = (name, ...args) => {
  const port = browser.runtime.connect({ name: PORT });
  const died = new Promise<never>((_, reject) => {
    port.onDisconnect.addListener(() => {
      const cause = browser.runtime.lastError;
      reject(new Error("Keptlog's background stopped before it answered. Try again.", { cause }));
    });
  });
  const end = endpoint(port);
  return Promise.race([wrap<Call>(end)(name, ...args), died]).finally(end.close);
};

export const backgroundCommands = new Proxy({} as Commands, {
  get:
    (_, name: keyof Commands) =>
    (...args: unknown[]) =>
      call(name, ...args),
});
