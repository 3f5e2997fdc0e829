// A fake companion that serves agents' files from memory. `test/companion/companion.test.ts` checks that it behaves like
// the real one.
import { createHash } from "node:crypto";
import { TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents.ts";
import { abilitiesHash, PROTOCOL } from "../../lib/sources/jsonl/companion-protocol.ts";

const checksumOf = (bytes, offset) => createHash("sha256").update(bytes.subarray(0, offset)).digest("base64");

export function createFakeHome(now) {
  /** The files, keyed by format and path. */
  const files = new Map();
  const listeners = new Set();
  let changes = 0;
  const keyOf = ({ format, path }) => `${format}/${path}`;
  const tell = (listener, seen) => listener.onMessage({ notice: "files", files: seen });

  /** Writes a file, or removes it if there is no text. */
  function write({ format, path, modified = now() }, text) {
    const seen = { format, path, kind: "transcripts", modified, stamp: text && String(++changes) };
    if (text) files.set(keyOf(seen), { seen, bytes: Buffer.from(text) });
    else files.delete(keyOf(seen));
    for (const listener of listeners) tell(listener, [seen]);
  }

  function read(file, { offset, seal }) {
    const { bytes } = files.get(keyOf(file)) ?? {};
    if (!bytes) return "gone";
    if (offset > bytes.length || (seal !== undefined && seal !== checksumOf(bytes, offset))) return "rewritten";
    const next = { offset: bytes.length, seal: checksumOf(bytes, bytes.length) };
    return { bytes: bytes.subarray(offset).toString("base64"), next, atEnd: true };
  }

  function hello(listener) {
    listeners.add(listener);
    const seen = [...files.values()].map((file) => file.seen);
    tell(listener, seen);
    listener.onMessage({ notice: "listed", folders: [] });
    return { protocol: PROTOCOL, abilities: abilitiesHash(TRANSCRIPT_LOCATIONS), version: "0.0.0", installedAt: 0 };
  }

  const locate = (folders) => folders.map((folder) => ({ folder, real: folder, isGone: false }));

  /** It has no socket and stores no backup. `backing-up.ts` runs the real companion's code for that. */
  const others = { listen: () => {}, listBackups: () => [] };

  /** `later` schedules each reply, which lets a test delay it. */
  function connect(listener, later, replyToTerminal) {
    const handlers = { hello: () => hello(listener), read, locate, replyToTerminal, ...others };
    return {
      post: ({ id, ask, args }) => later(() => listener.onMessage({ id, result: handlers[ask](...args) })),
      close: () => listeners.delete(listener),
    };
  }

  function companion(isOn = () => true, later = queueMicrotask) {
    const waiting = [];
    let connected;
    return {
      permitted: async () => isOn(),
      connector: () => (listener) => connect((connected = listener), later, (number, reply) => waiting[number](reply)),
      /** Sends a request as the `keptlog` command does. It never settles unless the companion is connected. */
      askFromTerminal: (request) =>
        new Promise((resolve) => {
          const number = waiting.push(resolve) - 1;
          if (listeners.has(connected)) connected.onMessage({ notice: "terminal", number, request });
        }),
    };
  }

  return { write, companion };
}
