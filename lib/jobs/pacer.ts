// The background has one thread, and live work comes first: recording and delivering what an agent is doing now. Long
// work, such as reading history or indexing it, pauses often, and stays paused while there is live work.

/** Long work should ask whether to pause after this many characters or bytes, which take a millisecond or two. */
export const STEP_SIZE = 64_000;
const MAX_BUSY_MS = 12;
/** Live work is a chain of steps, with short gaps between them. */
const GAP_MS = 30;
/** Long work earns waiting time as it runs, so that it gets a fifth of the thread even if live work never ends. */
const WAITING = { perBusyMs: 4, mostMs: 2000, pollMs: 10 };

/** Live work that has taken longer than this is waiting for a server, and needs no room. */
const MAX_LIVE_MS = 10_000;

const live = { running: new Set<{ began: number }>(), endedAt: Number.NEGATIVE_INFINITY };

/** Pauses long work for a moment, because live work is about to begin. */
export function expectLiveWork(): void {
  live.endedAt = performance.now();
}

export async function asLiveWork<T>(work: () => Promise<T>): Promise<T> {
  const running = { began: performance.now() };
  live.running.add(running);
  try {
    return await work();
  } finally {
    live.running.delete(running);
    expectLiveWork();
  }
}

function hasLiveWork(): boolean {
  const now = performance.now();
  return now - live.endedAt < GAP_MS || [...live.running].some(({ began }) => now - began < MAX_LIVE_MS);
}

/** A timer would take at least 4 ms, which is a third of the time between two pauses. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

export interface Pacer {
  isDue(): boolean;
  /** Never call this inside a transaction, which would end. It stops waiting once `isInterrupted`. */
  pause: (isInterrupted?: () => boolean) => Promise<void>;
}

export function createPacer(): Pacer {
  let since = performance.now();
  let mayWaitMs = WAITING.mostMs;
  return {
    isDue: () => performance.now() - since > MAX_BUSY_MS,
    async pause(isInterrupted) {
      const began = performance.now();
      const until = began + Math.min(WAITING.mostMs, mayWaitMs + WAITING.perBusyMs * (began - since));
      await nextTask();
      while (hasLiveWork() && performance.now() < until && !isInterrupted?.())
        await new Promise((resolve) => setTimeout(resolve, WAITING.pollMs));
      since = performance.now();
      mayWaitMs = until - since;
    },
  };
}
