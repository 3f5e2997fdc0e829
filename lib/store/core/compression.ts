// Compresses what is stored. It is synchronous, because it runs inside transactions.

import { deflateSync, inflateSync } from "fflate";

/** Higher levels save a few per cent, and take twice as long. `mem` keeps the hash table, which is new each time, small. */
const DEFLATE = { level: 1, mem: 3 } as const;
/** The original length comes first. Without it, inflating spends a third of its time on growing its buffer. */
const HEADER_BYTES = 4;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export function compress(bytes: Uint8Array): Uint8Array {
  const deflated = deflateSync(bytes, DEFLATE);
  const stored = new Uint8Array(HEADER_BYTES + deflated.length);
  new DataView(stored.buffer).setUint32(0, bytes.length);
  stored.set(deflated, HEADER_BYTES);
  return stored;
}

export function decompress(stored: Uint8Array): Uint8Array {
  const out = new Uint8Array(new DataView(stored.buffer, stored.byteOffset).getUint32(0));
  return inflateSync(stored.subarray(HEADER_BYTES), { out });
}

export const packJson = (value: unknown): Uint8Array => compress(encoder.encode(JSON.stringify(value)));

export const unpackJson = <T>(stored: Uint8Array): T => JSON.parse(decoder.decode(decompress(stored)));
