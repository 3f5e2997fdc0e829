import { setTimeout as sleep } from "node:timers/promises";

/** Resolves with the last result, even if that was not accepted by the time `until`. */
export async function poll<T>(
  read: () => T | Promise<T>,
  isAccepted: (value: T) => boolean,
  until: number,
  everyMs = 200,
): Promise<T> {
  for (;;) {
    const value = await read();
    if (isAccepted(value) || Date.now() >= until) return value;
    await sleep(everyMs);
  }
}
