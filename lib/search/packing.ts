// Messages as the index stores them.

import { deflateSync, strToU8 } from "fflate";
import type { Pack } from "../store/packs";
import type { Doc, Head } from "./doc";

/** Higher levels take twice the time, and save a tenth. */
const squeeze = (value: unknown): Uint8Array<ArrayBuffer> => deflateSync(strToU8(JSON.stringify(value)), { level: 1 });

/** Heads and texts lie apart, so that a search by keys alone unpacks no text. */
export const packDocs = (docs: readonly Doc[]): Pick<Pack, "heads" | "texts"> => ({
  heads: squeeze(docs.map(({ head }) => head)),
  texts: squeeze(docs.map(({ text }) => text)),
});

/** By the browser's own code: a script is slow at this until it has warmed up, and most searches are over by then. */
async function unsqueeze<T>(bytes: Uint8Array<ArrayBuffer>): Promise<T> {
  const { readable, writable } = new DecompressionStream("deflate-raw");
  const writer = writable.getWriter();
  const [value] = await Promise.all([new Response(readable).json(), writer.write(bytes), writer.close()]);
  return value;
}

export const headsIn = ({ heads }: Pack): Promise<Head[]> => unsqueeze(heads);
export const textsIn = ({ texts }: Pack): Promise<string[]> => unsqueeze(texts);
