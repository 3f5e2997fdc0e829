// Reads the blocks that hold a search's results.

import type { Database } from "../../store/core/database";
import type { SearchDoc } from "../doc";
import type { OpenBlock } from "../matching/open-segments";
import { readBlocks } from "../read-docs";

export type DocsByBlock = Map<OpenBlock, SearchDoc[]>;

/** While the user types, most results stay the same. A block that has changed is another object, so it is read again. */
const lastRead = new WeakMap<Database, DocsByBlock>();

export async function readHitDocs(db: Database, blocks: OpenBlock[]): Promise<DocsByBlock> {
  const wanted = new Set(blocks);
  const read: DocsByBlock = new Map([...(lastRead.get(db) ?? [])].filter(([block]) => wanted.has(block)));
  const missing = [...wanted].filter((block) => !read.has(block));
  const found = missing.length > 0 ? await readBlocks(db, missing) : [];
  await Promise.all(
    missing.map(async (block, i) => {
      const [heads, texts] = [found[i]?.heads, await found[i]?.texts()];
      if (!heads || !texts) return;
      const docs = heads.map((head, n) => ({ head, text: texts[n] ?? "" }));
      read.set(block, docs);
    }),
  );
  lastRead.set(db, read);
  return read;
}
