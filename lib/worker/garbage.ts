// Firefox collects a worker's garbage by the count of bytes in its arrays and strings, and lets up to 300 MB
// gather while a large file streams through. An array that is never touched raises that count and takes no memory.

const EVERY_CHARACTERS = 4_000_000;
const UNTOUCHED_BYTES = 32_000_000;

/** Returns a function to tell of text that has been read. It brings the next collection forward. */
export function createGarbagePacer(): (characters: number) => void {
  let read = 0;
  return (characters) => {
    read += characters;
    if (read < EVERY_CHARACTERS) return;
    read = 0;
    // A minifier may drop a `new` whose result is not used.
    Reflect.construct(ArrayBuffer, [UNTOUCHED_BYTES]);
  };
}
