// The extension's end of a connection to the companion.

import type { Notice, Reply, Request, Requests } from "./companion-protocol";

export interface PortListener {
  /** Messages are not validated: the companion is our own program, and its protocol version is checked first. */
  onMessage(message: Reply | Notice): void;
  /** `reason` is the browser's error message, if there is one. */
  onClose(reason: string): void;
}

export interface Port {
  post(request: Request): void;
  close(): void;
}

/** The connection has ended, or was never made. */
export class CompanionGone extends Error {}

export interface Companion {
  /** Rejects with `CompanionGone` if the connection has ended, and with a plain error if only the request failed. */
  ask<Ask extends keyof Requests>(ask: Ask, ...args: Parameters<Requests[Ask]>): Promise<ReturnType<Requests[Ask]>>;
  /** Set once the connection has ended. */
  gone?: CompanionGone;
  close(): void;
}

/** `base64ToUint8Array` from uint8array-extras decodes 10 MB a second, and this loop over 140. */
export function decodeChunk({ bytes }: { bytes: string }): Uint8Array<ArrayBuffer> {
  const binary = atob(bytes);
  const array = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) array[i] = binary.charCodeAt(i);
  return array;
}

export function connectCompanion(
  open: (listener: PortListener) => Port,
  timeoutMs: number,
  onNotice: (notice: Notice) => void,
  onGone: () => void,
): Companion {
  const waiting = new Map<number, (reply: Reply | CompanionGone) => void>();
  let asked = 0;

  function end(reason: string): void {
    if (companion.gone) return;
    companion.gone = new CompanionGone(reason);
    port.close();
    for (const settle of waiting.values()) settle(companion.gone);
    onGone();
  }
  const port = open({
    onMessage: (message) => ("notice" in message ? onNotice(message) : waiting.get(message.id)?.(message)),
    onClose: end,
  });
  const companion: Companion = {
    close: () => end("It was closed"),
    ask: (ask, ...args) =>
      new Promise((resolve, reject) => {
        if (companion.gone) return reject(companion.gone);
        const id = ++asked;
        const timer = setTimeout(() => end("It did not answer in time"), timeoutMs);
        waiting.set(id, (reply) => {
          clearTimeout(timer);
          waiting.delete(id);
          if (reply instanceof CompanionGone) reject(reply);
          else if ("error" in reply) reject(new Error(reply.error));
          else resolve(reply.result as ReturnType<Requests[typeof ask]>);
        });
        port.post({ id, ask, args } as Request);
      }),
  };
  return companion;
}
