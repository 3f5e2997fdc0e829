// Works out which messages the agent would send to its model now, and in what order.

import { byPosition, type Position, positionOf } from "./ids";
import type { Message } from "./message";
import type { MessageOutline } from "./outline";
import { isReverted, type Reverts } from "./session";

export interface ModelContext extends Reverts {
  /**
   * The ids of the last compaction and its summary. The model gets them first, before the older messages that were
   * kept.
   */
  compactionIds: string[];
  /** The first message that the compaction kept, or the compaction itself if it kept none. */
  from?: Position;
}

export function modelContextOf(
  outlines: readonly MessageOutline[],
  { revertedFrom, otherRevert, about }: Reverts,
): ModelContext {
  const remaining = outlines.filter(
    (outline) => !outline.removed && !(revertedFrom && byPosition(outline, revertedFrom) >= 0),
  );
  const summary = remaining.findLast((outline) => outline.summaryOf);
  const boundary = remaining.find(({ id }) => id === summary?.summaryOf);
  const from = remaining.find(({ id }) => id === boundary?.compaction?.tailStartId) ?? boundary;
  const compactionIds = boundary && summary ? [...new Set([boundary.id, summary.id])] : [];
  return {
    revertedFrom,
    otherRevert,
    about: { rewinds: about?.rewinds },
    compactionIds,
    from: from && positionOf(from),
  };
}

export const isBeforeContext = (message: Message, { from }: ModelContext): boolean =>
  !!from && byPosition(message, from) < 0;

export const isInContextTail = (message: Message, context: ModelContext): boolean =>
  !message.removedAt &&
  !isReverted(message, context) &&
  !isBeforeContext(message, context) &&
  !context.compactionIds.includes(message.id);
