// The messages around a place in a session, which are all that a transcript renders.

import { useMemo } from "preact/hooks";
import { blocksAt, type Depth } from "../format/depth";
import { blocksForModel } from "../sources/registry";
import type { Database } from "../store/core/database";
import { firstWanted, messagesBefore, messagesFrom } from "../store/core/message-ranges";
import { getMessage, messagesById, readTransaction, withBlocks } from "../store/core/messages";
import type { SessionId } from "../transcript/ids";
import type { FullMessage, Message } from "../transcript/message";
import { isVisible } from "../transcript/message";
import { isBeforeContext, isInContextTail, type ModelContext } from "../transcript/model-context";
import { useLast, useLive } from "./live";

/** A place in a session: either end, or a message. */
export type Place = "first" | "last" | { id: string };

export interface WindowRequest {
  place: Place;
  /** How many messages on each side. */
  reach: number;
  depth: Depth;
  /** With it, only what the model is given. */
  context?: ModelContext;
}

export interface MessageWindow extends WindowRequest {
  messages: FullMessage[];
  earlier: boolean;
  later: boolean;
  /** The place names a message that is not in this session, so the end was read instead. */
  lost: boolean;
}

/** Steps that a depth folds away take no room, so a window reaches further until it has enough that do, or this far. */
const FURTHEST = 700;

type Held = Map<string, FullMessage>;

/** A message that has not changed stays the same object. */
async function withBlocksHeld(db: Database, id: SessionId, rows: Message[], held: Held): Promise<FullMessage[]> {
  const changed = rows.filter(
    ({ id, version, state }) => held.get(id)?.message.version !== version || held.get(id)?.message.state !== state,
  );
  for (const full of await withBlocks(db, id, changed)) held.set(full.message.id, full);
  return rows.flatMap((row) => held.get(row.id) ?? []);
}

/** The nearest first. */
async function readSide(
  db: Database,
  id: SessionId,
  { reach, depth, context }: WindowRequest,
  held: Held,
  read: (limit: number) => Promise<Message[]>,
): Promise<{ messages: FullMessage[]; more: boolean }> {
  const isWanted = (row: Message): boolean => isVisible(row) && (!context || isInContextTail(row, context));
  for (let limit = reach; ; limit *= 3) {
    const rows = await firstWanted(limit + 1, read, isWanted, (row) => !!context && isBeforeContext(row, context));
    const messages = await withBlocksHeld(db, id, rows.slice(0, limit), held);
    const shown = messages.filter((full) => blocksAt(depth, full).length > 0).length;
    if (rows.length <= limit || shown >= reach / 2 || limit >= FURTHEST) return { messages, more: rows.length > limit };
  }
}

const NOTHING = { messages: [], more: false };

export async function readWindow(
  db: Database,
  id: SessionId,
  request: WindowRequest,
  held: Held,
): Promise<MessageWindow> {
  const { context } = request;
  const place =
    typeof request.place === "object" && context?.compactionIds.includes(request.place.id) ? "first" : request.place;
  const at = typeof place === "object" ? await getMessage(db, id, place.id) : undefined;
  const [before, after] = await Promise.all([
    place === "first" ? NOTHING : readSide(db, id, request, held, (limit) => messagesBefore(db, id, at, limit)),
    place === "first" || at
      ? readSide(db, id, request, held, (limit) => messagesFrom(db, id, at ?? context?.from, limit))
      : NOTHING,
  ]);
  const lead =
    context && !before.more
      ? await withBlocksHeld(db, id, await messagesById(db, id, context.compactionIds), held)
      : [];
  const messages = [...lead, ...before.messages.toReversed(), ...after.messages];
  held.clear();
  for (const full of messages) held.set(full.message.id, full);
  return {
    ...request,
    messages: context ? messages.filter((full) => blocksForModel(full).length > 0) : messages,
    earlier: before.more,
    later: after.more,
    lost: typeof place === "object" && !at,
  };
}

/** Live. The last window stays until the next has been read. */
export function useMessageWindow(id: SessionId, request: WindowRequest): MessageWindow | undefined {
  const held = useMemo((): Held => new Map(), []);
  return useLast(useLive((db) => readTransaction(db, () => readWindow(db, id, request, held)), [id, request]));
}
