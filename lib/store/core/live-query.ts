// A live query that copes with any rate of writes. Dexie's `liveQuery` starts a new read at each write, and discards a
// result if another write happened meanwhile. During an import, those reads would slow the writes and the page would
// stay empty.
import { liveQuery, type Subscription } from "dexie";

/** The pause after a read, as a multiple of the time that the read took. */
const PAUSE_FACTOR = 4;
const MAX_PAUSE_MS = 3000;

/**
 * Publishes the result of `query`, and again after each write to the data that it read. Returns a function that stops
 * it.
 */
export function throttledLiveQuery<T>(
  query: () => Promise<T>,
  publish: (value: T) => void,
  fail: (error: unknown) => void,
): () => void {
  let subscription: Subscription;
  let timer: ReturnType<typeof setTimeout> | undefined;

  /**
   * Each subscription runs the query once. When Dexie calls it a second time, that only signals that the result is out
   * of date.
   */
  function read(): void {
    let answer: { value: T; pauseUntil: number } | undefined;
    let published = false;
    subscription = liveQuery(async () => {
      if (answer) return { ...answer, stale: true };
      const began = performance.now();
      const value = await query();
      const ended = performance.now();
      answer = { value, pauseUntil: ended + Math.min(PAUSE_FACTOR * (ended - began), MAX_PAUSE_MS) };
      return { ...answer, stale: false };
    }).subscribe(({ value, pauseUntil, stale }) => {
      if (stale) {
        subscription.unsubscribe();
        timer = setTimeout(read, pauseUntil - performance.now());
      }
      if (!published) publish(value);
      published = true;
    }, fail);
  }

  read();
  return () => {
    subscription.unsubscribe();
    clearTimeout(timer);
  };
}
