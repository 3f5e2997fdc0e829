// Compresses messages for the index, and decompresses them.

import { Deflate, strToU8 } from "fflate";
import { concatUint8Arrays } from "uint8array-extras";
import type { DocFields, SearchDoc } from "../doc";
import type { IndexBlock } from "../model/index-rows";
import { createPacer, STEP_SIZE } from "./pacer";

/** Level 1, because higher levels take twice as long and save only a tenth. */
async function compress(value: unknown): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = strToU8(JSON.stringify(value));
  const chunks: Uint8Array[] = [];
  const deflater = new Deflate({ level: 1 }, (chunk) => chunks.push(chunk));
  const pacer = createPacer();
  for (let from = 0; from < bytes.length; from += STEP_SIZE) {
    if (pacer.isDue()) await pacer.pause();
    deflater.push(bytes.subarray(from, from + STEP_SIZE), from + STEP_SIZE >= bytes.length);
  }
  return concatUint8Arrays(chunks);
}

/**
 * Fields and texts are stored separately, so that texts are decompressed only if a message passes the search's filter
 * keys.
 */
export const compressDocs = async (docs: readonly SearchDoc[]): Promise<Pick<IndexBlock, "heads" | "texts">> => ({
  heads: await compress(docs.map(({ head }) => head)),
  texts: await compress(docs.map(({ text }) => text)),
});

/**
 * Uses the browser's native code, because a script is slow until it has warmed up, and most searches end before then.
 */
async function decompress<T>(bytes: Uint8Array<ArrayBuffer>): Promise<T> {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const writer = writable.getWriter();
  const [value] = await Promise.all([new Response(readable).json(), writer.write(bytes), writer.close()]);
  return value;
}

export const headsIn = ({ heads }: IndexBlock): Promise<DocFields[]> => decompress(heads);
export const textsIn = ({ texts }: IndexBlock): Promise<string[]> => decompress(texts);
