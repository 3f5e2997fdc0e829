// Which messages the engine would put before the model now, and in what order.

import { byPosition, type Position, positionOf } from "./ids";
import type { Brief } from "./outline";
import { isReverted, type Message, type Reverts } from "./records";

export interface Context extends Reverts {
  /** The last compaction and its summary. They go first, though the tail that they keep was said before them. */
  leadIds: string[];
  /** Where that tail begins, or else the compaction. */
  from?: Position;
}

export function contextOf(briefs: readonly Brief[], { revertedFrom, otherRevert, about }: Reverts): Context {
  const standing = briefs.filter((brief) => !brief.removed && !(revertedFrom && byPosition(brief, revertedFrom) >= 0));
  const summary = standing.findLast((brief) => brief.summaryOf);
  const boundary = standing.find(({ id }) => id === summary?.summaryOf);
  const from = standing.find(({ id }) => id === boundary?.compaction?.tailStartId) ?? boundary;
  const leadIds = boundary && summary ? [...new Set([boundary.id, summary.id])] : [];
  return { revertedFrom, otherRevert, about: { rewinds: about?.rewinds }, leadIds, from: from && positionOf(from) };
}

export const isBeforeContext = (message: Message, { from }: Context): boolean =>
  !!from && byPosition(message, from) < 0;

export const followsLead = (message: Message, context: Context): boolean =>
  !message.removedAt &&
  !isReverted(message, context) &&
  !isBeforeContext(message, context) &&
  !context.leadIds.includes(message.id);
