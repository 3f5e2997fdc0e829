// Firefox triggers a worker's garbage collection by allocated bytes, and lets up to 300 MB build up while a large file
// streams. Allocating an array that is never touched raises that count without using memory.

const EVERY_CHARACTERS = 4_000_000;
const UNTOUCHED_BYTES = 32_000_000;

/** Returns a function to call with the length of each text read. It makes the next collection come sooner. */
export function createGarbagePacer(): (characters: number) => void {
  // In Chromium this only causes full collections, which slow an import by a tenth.
  if (!import.meta.env?.FIREFOX) return () => {};
  let read = 0;
  return (characters) => {
    read += characters;
    if (read < EVERY_CHARACTERS) return;
    read = 0;
    // A minifier may drop a `new` whose result is not used.
    Reflect.construct(ArrayBuffer, [UNTOUCHED_BYTES]);
  };
}
