// Reads the messages that are a search's results.

import type { Database } from "../../store/core/database";
import type { DocFields, SearchDoc } from "../doc";
import type { OpenBlock } from "../matching/open-segments";
import { readBlocks, readTexts } from "../read-docs";

/** A message's `text` is empty unless it has been asked for. */
export type DocsByBlock = Map<OpenBlock, SearchDoc[]>;

/** Picks the messages of a block whose texts are needed, by their indexes. */
export type WantedDocs = [block: OpenBlock, pick: (heads: DocFields[]) => number[]];

/** While the user types, most results stay the same. A block that has changed is another object, so it is read again. */
const lastRead = new WeakMap<Database, DocsByBlock>();

export async function readHitDocs(db: Database, wanted: WantedDocs[]): Promise<DocsByBlock> {
  const blocks = new Set(wanted.map(([block]) => block));
  const read: DocsByBlock = new Map([...(lastRead.get(db) ?? [])].filter(([block]) => blocks.has(block)));
  const missing = [...blocks].filter((block) => !read.has(block));
  const found = missing.length > 0 ? await readBlocks(db, missing) : [];
  for (const [i, block] of missing.entries())
    if (found[i])
      read.set(
        block,
        found[i].heads.map((head) => ({ head, text: "" })),
      );
  const unread = wanted.flatMap(([block, pick]) => {
    const docs = read.get(block) ?? [];
    return pick(docs.map(({ head }) => head)).flatMap((i) => (docs[i]?.text === "" ? { block, doc: docs[i] } : []));
  });
  const texts = await readTexts(
    db,
    unread.map(({ block, doc }) => [block.sessionId, doc.head.id]),
  );
  for (const [i, { doc }] of unread.entries()) doc.text = texts[i] ?? "";
  lastRead.set(db, read);
  return read;
}
