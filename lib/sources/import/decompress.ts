// Decompresses a stream if its first bytes show that it is gzip or Zstandard, and otherwise passes it through.

import { Decompress } from "fzstd";
import { errorMessage } from "../../connection/failure";
import { number } from "../../format/units";
import { FileRefused } from "../refusal";

type Bytes = Uint8Array<ArrayBuffer>;

export class DamagedCompression extends Error {
  constructor(cause: unknown) {
    super(`The compressed file is damaged or cut short (${errorMessage(cause)}).`);
  }
}

/** `DecompressionStream` does not read Zstandard in every supported browser. */
function zstandardStream(): TransformStream<Bytes, Bytes> {
  let decompressor: Decompress;
  return new TransformStream({
    start(out) {
      decompressor = new Decompress((bytes) => bytes.length > 0 && out.enqueue(bytes.slice()));
    },
    transform: (bytes) => decompressor.push(bytes),
    flush: () => decompressor.push(new Uint8Array(), true),
  });
}

/** Input is fed `stepBytes` at a time, because all of a step's output is in memory at once. */
const GZIP = { magic: [0x1f, 0x8b], stepBytes: 65_536, createStream: () => new DecompressionStream("gzip") };
const ZSTANDARD = { magic: [0x28, 0xb5, 0x2f, 0xfd], stepBytes: 512, createStream: zstandardStream };

const formatOf = (start: Uint8Array): typeof GZIP | typeof ZSTANDARD | undefined =>
  [GZIP, ZSTANDARD].find(({ magic }) => magic.every((byte, i) => start[i] === byte));

export const isGzip = (start: Uint8Array): boolean => formatOf(start) === GZIP;

/** Transcripts shrink about tenfold. Gzip cannot reach this ratio, so no backup is ever refused. */
const MAX_RATIO = { times: 1100, afterBytes: 64_000_000 };

const tooLarge = (): Error =>
  new FileRefused(
    `The compressed file unpacks to over ${number(MAX_RATIO.times)} times its size, so the rest of it was not read.`,
  );

/** Throws `DamagedCompression`, or whatever `chunks` throws. */
export async function* decompressed(chunks: AsyncGenerator<Bytes>): AsyncGenerator<Bytes> {
  const { value: first, done } = await chunks.next();
  if (done) return;
  const format = formatOf(first);
  if (!format) {
    yield first;
    return yield* chunks;
  }

  let unread: Bytes = first;
  let readError: unknown;
  let allowedBytes = MAX_RATIO.afterBytes;
  const compressed = new ReadableStream<Bytes>({
    async pull(controller) {
      while (unread.length === 0) {
        const next = await chunks.next().catch((error: unknown) => Promise.reject((readError = error)));
        if (next.done) return controller.close();
        unread = next.value;
      }
      controller.enqueue(unread.subarray(0, format.stepBytes));
      allowedBytes += MAX_RATIO.times * format.stepBytes;
      unread = unread.subarray(format.stepBytes);
    },
  });
  const reader = compressed.pipeThrough<Bytes>(format.createStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      allowedBytes -= next.value.length;
      if (allowedBytes < 0) throw (readError = tooLarge());
      yield next.value;
    }
  } catch (error) {
    throw readError ?? new DamagedCompression(error);
  } finally {
    reader.cancel().catch(() => {});
  }
}
