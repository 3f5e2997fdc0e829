// Finds the point at which a fork branched from its origin.

import { namesAsOrigin } from "../../transcript/forks";
import { byPosition } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import { isVisible } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";
import type { Database } from "../core/database";
import { messagesBefore, messagesFrom } from "../core/message-ranges";
import { getMessage, messagesById } from "../core/messages";
import { getSessions } from "../core/sessions";

export interface ForkPoint {
  /** The id of the last message that the fork copied. */
  lastCopyId: string;
  /** Absent if no recorded session has the original. `messageId` is unknown for a copy with new ids and times. */
  origin?: { session: Session; messageId?: string };
}

/** How many messages to read around the fork point. We assume that no more than this share one creation time. */
const MAX_WITH_SAME_TIME = 5;

async function lastCopyIn(db: Database, fork: Session): Promise<Message | undefined> {
  const beforeFork = await messagesBefore(db, fork.id, { order: fork.about?.created ?? 0, id: "" }, MAX_WITH_SAME_TIME);
  const matched = fork.copy?.through ? await messagesById(db, fork.id, [fork.copy.through.id]) : [];
  return [...matched, ...beforeFork]
    .filter((row) => isVisible(row) && isCopy(row, fork))
    .sort(byPosition)
    .at(-1);
}

export async function forkPointOf(db: Database, fork: Session): Promise<ForkPoint | undefined> {
  const copy = await lastCopyIn(db, fork);
  if (!copy) return undefined;
  const sharingSessions = await getSessions(db, fork.copy?.heldBy ?? []);
  const rank = ({ id }: Session): number => Number(namesAsOrigin(fork, id)) + Number(!!fork.origins?.includes(id));
  const [session] = sharingSessions.sort(
    (a, b) => rank(b) - rank(a) || (b.about?.created ?? 0) - (a.about?.created ?? 0),
  );
  if (!session) return { lastCopyId: copy.id };
  const near = await messagesFrom(db, session.id, { order: copy.created, id: "" }, MAX_WITH_SAME_TIME);
  const original =
    (await getMessage(db, session.id, copy.id)) ??
    near.find(({ created, about }) => created === copy.created && about?.role === copy.about?.role);
  return { lastCopyId: copy.id, origin: { session, messageId: original?.id } };
}
