// Messages as the index stores them.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import type { Pack } from "../store/packs";
import type { Doc, Head } from "./doc";

/** Higher levels take twice the time, and save a tenth. */
const squeeze = (value: unknown): Uint8Array => deflateSync(strToU8(JSON.stringify(value)), { level: 1 });

/** Heads and texts lie apart, so that a search by keys alone unpacks no text. */
export const packDocs = (docs: readonly Doc[]): Pick<Pack, "heads" | "texts"> => ({
  heads: squeeze(docs.map(({ head }) => head)),
  texts: squeeze(docs.map(({ text }) => text)),
});

export const headsIn = ({ heads }: Pack): Head[] => JSON.parse(strFromU8(inflateSync(heads)));
export const textsIn = ({ texts }: Pack): string[] => JSON.parse(strFromU8(inflateSync(texts)));
