// Decompresses a stream if its first bytes show that it is gzip or Zstandard, and otherwise passes it through.

import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { errorMessage } from "../../connection/failure";

type Bytes = Uint8Array<ArrayBuffer>;

const DECOMPRESSORS = [
  { magic: [0x1f, 0x8b], Decompressor: Gunzip },
  { magic: [0x28, 0xb5, 0x2f, 0xfd], Decompressor: Decompress },
];

const decompressorOf = (start: Uint8Array): (typeof DECOMPRESSORS)[number] | undefined =>
  DECOMPRESSORS.find(({ magic }) => magic.every((byte, i) => start[i] === byte));

/** Input is fed in small steps, because a few bytes can expand to a great many. */
const STEP = 4096;

export async function* decompressed(pieces: AsyncIterable<Bytes>): AsyncGenerator<Bytes> {
  const ready: Bytes[] = [];
  let decompressor: Gunzip | Decompress | undefined;
  let isFirst = true;
  function push(bytes: Uint8Array, isLast: boolean): Bytes[] {
    try {
      decompressor?.push(bytes, isLast);
    } catch (error) {
      throw new Error(`The compressed file is damaged or cut short (${errorMessage(error)}).`);
    }
    return ready.splice(0).filter(({ length }) => length > 0);
  }
  for await (const piece of pieces) {
    const found = isFirst ? decompressorOf(piece) : undefined;
    if (found) decompressor = new found.Decompressor((bytes: Uint8Array) => void ready.push(bytes.slice()));
    isFirst = false;
    if (!decompressor) yield piece;
    else for (let at = 0; at < piece.length; at += STEP) yield* push(piece.subarray(at, at + STEP), false);
  }
  yield* push(new Uint8Array(), true);
}
