// A file that may be compressed, as its first bytes tell.

import { Gunzip } from "fflate";
import { Decompress } from "fzstd";
import { errorMessage } from "../connection/failure";

type Bytes = Uint8Array<ArrayBuffer>;

const UNPACKERS = [
  { magic: [0x1f, 0x8b], Unpacker: Gunzip },
  { magic: [0x28, 0xb5, 0x2f, 0xfd], Unpacker: Decompress },
];

const unpackerOf = (start: Uint8Array): (typeof UNPACKERS)[number] | undefined =>
  UNPACKERS.find(({ magic }) => magic.every((byte, i) => start[i] === byte));

/** A few bytes can stand for a great many, so they go in by small steps. */
const STEP = 4096;

export async function* unpacked(pieces: AsyncIterable<Bytes>): AsyncGenerator<Bytes> {
  const ready: Bytes[] = [];
  let unpacker: Gunzip | Decompress | undefined;
  let isFirst = true;
  function push(bytes: Uint8Array, isLast: boolean): Bytes[] {
    try {
      unpacker?.push(bytes, isLast);
    } catch (error) {
      throw new Error(`The compressed file is damaged or cut short (${errorMessage(error)}).`);
    }
    return ready.splice(0).filter(({ length }) => length > 0);
  }
  for await (const piece of pieces) {
    const found = isFirst ? unpackerOf(piece) : undefined;
    if (found) unpacker = new found.Unpacker((bytes: Uint8Array) => void ready.push(bytes.slice()));
    isFirst = false;
    if (!unpacker) yield piece;
    else for (let at = 0; at < piece.length; at += STEP) yield* push(piece.subarray(at, at + STEP), false);
  }
  yield* push(new Uint8Array(), true);
}
