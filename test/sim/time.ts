// A virtual clock for the whole process. Time moves only when nothing else can, so a run depends on its seed alone.
import { createHash } from "node:crypto";

const realImmediate = globalThis.setImmediate;

export function seeded(seed) {
  let state = createHash("sha256").update(String(seed)).digest().readUInt32BE();
  const random = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  const below = (n) => Math.floor(random() * n);
  return Object.assign(random, { below, pick: (list) => list[below(list.length)], oneIn: (n) => below(n) === 0 });
}

/** Replaces the process's timers permanently. */
export function takeOverTime() {
  let now = 0;
  let earlierEpisodesMs = 0;
  let busy = 0;
  /** Sorted so that the next timer to fire is last. */
  let timers = [];

  function setTimer(run, ms = 0) {
    const timer = { at: now + Math.max(1, Math.ceil(ms)), run, unref: () => timer };
    timers.splice(timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
    return timer;
  }
  globalThis.setTimeout = setTimer;
  globalThis.clearTimeout = (timer) => {
    const at = timers.lastIndexOf(timer);
    if (at >= 0) timers.splice(at, 1);
  };
  // The fake IndexedDB runs each of its steps in `setImmediate`.
  globalThis.setImmediate = (run) => {
    busy++;
    realImmediate(() => (busy--, run()));
  };
  // The pacer measures its work, and pauses it with a message to itself.
  performance.now = () => earlierEpisodesMs + now;
  globalThis.MessageChannel = class {
    port1 = { close() {} };
    port2 = { postMessage: () => setImmediate(() => this.port1.onmessage()) };
  };
  // The fake network times requests out by itself.
  AbortSignal.timeout = () => new AbortController().signal;
  // The real `digest` runs on another thread, so its timing is not deterministic.
  crypto.subtle.digest = async (_, bytes) => createHash("sha256").update(bytes).digest();

  async function rest() {
    do await new Promise(realImmediate);
    while (busy > 0);
  }

  /** Runs what is due until `ms` have passed, or `isDone` says so. */
  async function pass(ms, isDone = () => false) {
    const end = now + ms;
    for (await rest(); !isDone(); await rest()) {
      if ((timers.at(-1)?.at ?? Infinity) > end) return void (now = end);
      const timer = timers.pop();
      now = timer.at;
      timer.run();
    }
  }

  return {
    now: () => now,
    pass,
    sleep: (ms) => new Promise((resolve) => setTimer(resolve, ms)),
    /** Lets time pass until the work ends. Resolves with undefined if it has failed, or never ends. */
    async until(work, ms = 120_000) {
      let ended;
      work.then(
        (value) => (ended = { value }),
        () => (ended = "failed"),
      );
      await pass(ms, () => ended !== undefined);
      return ended === "failed" ? undefined : ended;
    },
    reset() {
      earlierEpisodesMs += now + 3_600_000;
      [now, timers] = [0, []];
    },
  };
}
