import { wrap } from "comlink";
import type { Page } from "puppeteer-core";
import type { Commands } from "../../lib/service/commands/types.ts";

/** The background's commands, sent from a page as the pages send them. */
export function commandsFrom(page: Page): Commands {
  const send = (name: string, args: unknown[]): Promise<unknown> => {
    const target = new EventTarget();
    const postMessage = (message: unknown): void => {
      const exchange = `new Promise((resolve, reject) => {
        const port = chrome.runtime.connect({ name: "commands" });
        port.onMessage.addListener((reply) => { resolve(JSON.stringify(reply)); port.disconnect(); });
        port.onDisconnect.addListener(() => reject(new Error("The background died: " + chrome.runtime.lastError?.message)));
        port.postMessage(${JSON.stringify(message)});
      })`;
      page
        .evaluate(exchange)
        .then((reply) => target.dispatchEvent(new MessageEvent("message", { data: JSON.parse(String(reply)) })), fail);
    };
    let fail: (error: unknown) => void;
    const failed = new Promise((_, reject) => (fail = reject));
    const endpoint = {
      postMessage,
      addEventListener: target.addEventListener.bind(target),
      removeEventListener: target.removeEventListener.bind(target),
    };
    return Promise.race([failed, wrap<(...args: unknown[]) => unknown>(endpoint)(name, ...args)]);
  };
  return new Proxy({} as Commands, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        send(name, args),
  });
}
