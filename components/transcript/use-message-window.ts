// Loads the messages around one place in a session. A transcript renders only this window.

import { useMemo } from "preact/hooks";
import { blocksAt, type Depth } from "../../lib/format/depth";
import { blocksForModel } from "../../lib/sources/registry";
import type { Database } from "../../lib/store/core/database";
import { firstWanted, messagesBefore, messagesFrom } from "../../lib/store/core/message-ranges";
import { getMessage, messagesById, readTransaction, withBlocks } from "../../lib/store/core/messages";
import type { SessionId } from "../../lib/transcript/ids";
import type { FullMessage, Message } from "../../lib/transcript/message";
import { isVisible } from "../../lib/transcript/message";
import { isBeforeContext, isInContextTail, type ModelContext } from "../../lib/transcript/model-context";
import { useLast, useLive } from "../../lib/view/live";

/** A place in a session: either end, or a message. */
export type TranscriptPlace = "first" | "last" | { id: string };

export interface WindowRequest {
  place: TranscriptPlace;
  /** The number of messages to load on each side. */
  reach: number;
  depth: Depth;
  /** If given, only the messages in the model's context are loaded. */
  context?: ModelContext;
}

export interface MessageWindow extends WindowRequest {
  messages: FullMessage[];
  earlier: boolean;
  later: boolean;
  /** The requested message is not in this session, so the end was loaded instead. */
  lost: boolean;
}

/**
 * Messages that the chosen depth hides take no space, so a window grows until it has enough visible ones, up to this
 * limit.
 */
const MAX_REACH = 700;

/** Reading more than this at once would stall the page. Only messages with pictures are so large. */
const MAX_BYTES_PER_SIDE = 3_000_000;
/** Enough to fill a screen, however large they are. */
const MIN_MESSAGES_PER_SIDE = 8;

function withinSize(rows: Message[]): Message[] {
  let bytes = 0;
  return rows.filter((row, i) => (bytes += row.bytes) <= MAX_BYTES_PER_SIDE || i < MIN_MESSAGES_PER_SIDE);
}

type MessageCache = Map<string, FullMessage>;

/** An unchanged message keeps the same object, so that it is not rendered again. */
async function withCachedBlocks(
  db: Database,
  id: SessionId,
  rows: Message[],
  cache: MessageCache,
): Promise<FullMessage[]> {
  const changed = rows.filter(
    ({ id, version, state }) => cache.get(id)?.message.version !== version || cache.get(id)?.message.state !== state,
  );
  for (const full of await withBlocks(db, id, changed)) cache.set(full.message.id, full);
  return rows.flatMap((row) => cache.get(row.id) ?? []);
}

/** Reads one side of the window, nearest message first. */
async function readSide(
  db: Database,
  id: SessionId,
  { reach, depth, context }: WindowRequest,
  cache: MessageCache,
  read: (limit: number) => Promise<Message[]>,
): Promise<{ messages: FullMessage[]; more: boolean }> {
  const isWanted = (row: Message): boolean => isVisible(row) && (!context || isInContextTail(row, context));
  for (let limit = reach; ; limit *= 3) {
    const rows = await firstWanted(limit + 1, read, isWanted, (row) => !!context && isBeforeContext(row, context));
    const taken = withinSize(rows.slice(0, limit));
    const messages = await withCachedBlocks(db, id, taken, cache);
    const shown = messages.filter((full) => blocksAt(depth, full).length > 0).length;
    const isFull = taken.length < limit || limit >= MAX_REACH;
    if (rows.length <= limit || shown >= reach / 2 || isFull) return { messages, more: rows.length > taken.length };
  }
}

const NOTHING = { messages: [], more: false };

export async function readWindow(
  db: Database,
  id: SessionId,
  request: WindowRequest,
  cache: MessageCache,
): Promise<MessageWindow> {
  const { context } = request;
  const place =
    typeof request.place === "object" && context?.compactionIds.includes(request.place.id) ? "first" : request.place;
  const at = typeof place === "object" ? await getMessage(db, id, place.id) : undefined;
  const [before, after] = await Promise.all([
    place === "first" ? NOTHING : readSide(db, id, request, cache, (limit) => messagesBefore(db, id, at, limit)),
    place === "first" || at
      ? readSide(db, id, request, cache, (limit) => messagesFrom(db, id, at ?? context?.from, limit))
      : NOTHING,
  ]);
  const lead =
    context && !before.more
      ? await withCachedBlocks(db, id, await messagesById(db, id, context.compactionIds), cache)
      : [];
  const messages = [...lead, ...before.messages.toReversed(), ...after.messages];
  cache.clear();
  for (const full of messages) cache.set(full.message.id, full);
  return {
    ...request,
    messages: context ? messages.filter((full) => blocksForModel(full).length > 0) : messages,
    earlier: before.more,
    later: after.more,
    lost: typeof place === "object" && !at,
  };
}

/** A live query. The previous window stays until the next has loaded. */
export function useMessageWindow(id: SessionId, request: WindowRequest): MessageWindow | undefined {
  const cache = useMemo((): MessageCache => new Map(), []);
  return useLast(useLive((db) => readTransaction(db, () => readWindow(db, id, request, cache)), [id, request]));
}
