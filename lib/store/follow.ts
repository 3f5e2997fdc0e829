// A live query that keeps up with any rate of writes. Dexie's own starts a new read at each write, beside those
// under way, and drops an answer that a write has overtaken. During an import its reads would hold up the writes,
// and the page would show nothing.
import { liveQuery, type Subscription } from "dexie";

/** After a read, the next waits this many times as long as it took. */
const REST = 4;
const LONGEST_REST_MS = 3000;

/** Publishes what `query` gives, and again after each write to what it read. Returns a function that stops it. */
export function follow<T>(
  query: () => Promise<T>,
  publish: (value: T) => void,
  fail: (error: unknown) => void,
): () => void {
  let subscription: Subscription;
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** Each subscription reads once. Dexie's asking again is the sign that the answer is out of date. */
  function read(): void {
    let answer: { value: T; restUntil: number } | undefined;
    let published = false;
    subscription = liveQuery(async () => {
      if (answer) return { ...answer, stale: true };
      const began = performance.now();
      const value = await query();
      const ended = performance.now();
      answer = { value, restUntil: ended + Math.min(REST * (ended - began), LONGEST_REST_MS) };
      return { ...answer, stale: false };
    }).subscribe(({ value, restUntil, stale }) => {
      if (stale) {
        subscription.unsubscribe();
        timer = setTimeout(read, restUntil - performance.now());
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
