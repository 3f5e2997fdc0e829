// Reads the messages of blocks: from the index, or from the store where the index is out of date.

import type { Config } from "../settings/settings";
import { interpret } from "../sources/registry";
import { inBatches } from "../store/core/batches";
import { unpackJson } from "../store/core/compression";
import type { Database } from "../store/core/database";
import { incidentsOf } from "../store/core/incidents";
import { storedPagesOf } from "../store/core/message-ranges";
import { fullMessagesAt, messagesById } from "../store/core/messages";
import { getSession, getSessions } from "../store/core/sessions";
import { indexBlocksAt, readSessionPlan } from "../store/search/read-index";
import type { MessageKey, SessionId } from "../transcript/ids";
import { groupByMessage } from "../transcript/incident";
import type { FullMessage } from "../transcript/message";
import { isVisible } from "../transcript/message";
import type { Session } from "../transcript/session";
import { type DocFields, type SearchDoc, toSearchDoc } from "./doc";
import { FIELDS } from "./fields";
import { isStale, type MessageSpan, outdatedSpans } from "./model/spans";
import type { Search } from "./query";
import { textOfMessage } from "./searchable";

/** In bytes of messages. It must be small, because a live session's last block is rebuilt at each change. */
const BLOCK_SIZE = 128_000;
/** About as many blocks as can be searched in one animation frame. */
export const BLOCKS_AT_ONCE = 24;

interface FreshBlock extends MessageSpan {
  /** Includes those that are not shown. They have no entry in `docs`, but may have usage. */
  messages: FullMessage[];
  docs: SearchDoc[];
  isFull: boolean;
}

/**
 * Reads a span's messages from the store, and divides them into blocks. Messages with the same `order` stay in one
 * block, so that a span of orders identifies a block's messages.
 */
export async function* freshBlocks(db: Database, session: Session, span: MessageSpan): AsyncGenerator<FreshBlock> {
  const incidents = groupByMessage(await incidentsOf(db, session.id));
  let block: FreshBlock | undefined;
  let size = 0;
  for await (const page of storedPagesOf(db, session.id, span)) {
    for (const stored of page) {
      const [full, { message }] = [interpret(stored, session), stored];
      const doc = isVisible(message) ? toSearchDoc(full, session, incidents.get(message.id)) : undefined;
      const bytes = Math.max(message.bytes, doc?.text.length ?? 0);
      if (!block || (size + bytes > BLOCK_SIZE && message.order > block.to)) {
        if (block) yield { ...block, isFull: true };
        block = {
          sessionId: session.id,
          from: message.order,
          to: message.order,
          messages: [],
          docs: [],
          isFull: false,
        };
        size = 0;
      }
      size += bytes;
      block.to = message.order;
      block.messages.push(full);
      if (doc) block.docs.push(doc);
    }
  }
  if (block) yield { ...block, isFull: size >= BLOCK_SIZE };
}

export interface BlockDocs {
  session: Session;
  heads: DocFields[];
}

async function freshDocs(db: Database, session: Session, span: MessageSpan): Promise<BlockDocs> {
  const heads: DocFields[] = [];
  for await (const { docs } of freshBlocks(db, session, span)) for (const { head } of docs) heads.push(head);
  return { session, heads };
}

/** The searchable text of each message, which the index does not store. It is empty for one that has been deleted. */
export async function readTexts(db: Database, keys: MessageKey[]): Promise<string[]> {
  if (keys.length === 0) return [];
  const ids = [...new Set(keys.map(([sessionId]) => sessionId))];
  const [messages, ...incidents] = await Promise.all([
    fullMessagesAt(db, keys),
    ...ids.map((id) => incidentsOf(db, id)),
  ]);
  const bySession = new Map(ids.map((id, i) => [id, groupByMessage(incidents[i] ?? [])]));
  return messages.map((full) => {
    if (!full) return "";
    const { said, other, unshown } = textOfMessage(
      full,
      bySession.get(full.message.sessionId)?.get(full.message.id) ?? [],
    );
    return said + other + unshown;
  });
}

/**
 * Reads blocks from the index. One that is not there under its number, because it is stale or has just been rebuilt, is
 * read from the store. There is none for a deleted session.
 */
export async function readBlocks(
  db: Database,
  blocks: (MessageSpan & { number?: number })[],
): Promise<(BlockDocs | undefined)[]> {
  const ids = [...new Set(blocks.map(({ sessionId }) => sessionId))];
  const [found, stored] = await Promise.all([getSessions(db, ids), indexBlocksAt(db, blocks)]);
  const sessions = new Map(found.map((session) => [session.id, session]));
  return Promise.all(
    blocks.map(async (wanted, i) => {
      const [session, block] = [sessions.get(wanted.sessionId), stored[i]];
      if (!session) return undefined;
      if (!block || block.number !== (wanted.number ?? block.number)) return freshDocs(db, session, wanted);
      return { session, heads: unpackJson(block.heads) };
    }),
  );
}

/** Yields each message of a session once, in no particular order. */
export async function* readSessionDocs(db: Database, id: SessionId): AsyncGenerator<BlockDocs> {
  const [session, { spans, stale }] = await Promise.all([getSession(db, id), readSessionPlan(db, id)]);
  if (!session) return;
  const current = spans.filter((span) => !isStale(span, stale));
  for (const batch of inBatches(current, BLOCKS_AT_ONCE))
    yield { session, heads: (await readBlocks(db, batch)).flatMap((docs) => docs?.heads ?? []) };
  for (const span of outdatedSpans(spans, stale).filter(({ sessionId }) => sessionId === id))
    for await (const { docs } of freshBlocks(db, session, span)) yield { session, heads: docs.map(({ head }) => head) };
}

/** The messages that pass a search's filter keys, with their indexes in the block. */
export async function docsPassingKeys(
  db: Database,
  search: Search,
  { session, heads }: BlockDocs,
  config: Config,
): Promise<[number, DocFields][]> {
  const ids = heads.map(({ id }) => id);
  const rows = new Map((search.needsRows ? await messagesById(db, session.id, ids) : []).map((row) => [row.id, row]));
  return [...heads.entries()].filter(([, head]) =>
    search.passes({
      created: head.created,
      row: rows.get(head.id),
      has: ({ field, accepts }) => FIELDS[field](head, session).some((value) => accepts(value, config)),
    }),
  );
}
