// Messages as the index stores them.

import { Deflate, strToU8 } from "fflate";
import type { IndexBlock } from "../store/packs";
import type { Doc, Head } from "./doc";
import { inSteps } from "./in-steps";

/** Higher levels take twice the time, and save a tenth. */
async function squeeze(value: unknown): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = strToU8(JSON.stringify(value));
  const chunks: Uint8Array[] = [];
  const deflater = new Deflate({ level: 1 }, (chunk) => chunks.push(chunk));
  await inSteps(bytes.length, (from, to) => deflater.push(bytes.subarray(from, to), to === bytes.length));
  const packed = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    packed.set(chunk, at);
    at += chunk.length;
  }
  return packed;
}

/** Heads and texts lie apart, so that a pack's text is unpacked only if one of its heads passes a search's keys. */
export const packDocs = async (docs: readonly Doc[]): Promise<Pick<IndexBlock, "heads" | "texts">> => ({
  heads: await squeeze(docs.map(({ head }) => head)),
  texts: await squeeze(docs.map(({ text }) => text)),
});

/** By the browser's own code: a script is slow at this until it has warmed up, and most searches are over by then. */
async function unsqueeze<T>(bytes: Uint8Array<ArrayBuffer>): Promise<T> {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const writer = writable.getWriter();
  const [value] = await Promise.all([new Response(readable).json(), writer.write(bytes), writer.close()]);
  return value;
}

export const headsIn = ({ heads }: IndexBlock): Promise<Head[]> => unsqueeze(heads);
export const textsIn = ({ texts }: IndexBlock): Promise<string[]> => unsqueeze(texts);
