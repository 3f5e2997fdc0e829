// Where a fork left the session that it was made of.

import { namesAsOrigin } from "../../transcript/forks";
import { byPosition } from "../../transcript/ids";
import type { Message, Session } from "../../transcript/records";
import { isAudible, isCopy } from "../../transcript/records";
import type { Database } from "../database";
import { getMessage, messagesById } from "../messages";
import { getSessions } from "../sessions";
import { messagesBefore, messagesFrom } from "../window";

export interface ForkPoint {
  /** The last message that it copied. */
  lastCopyId: string;
  /** Absent if no recorded session holds that message. The message is not known for a copy that has new ids and times. */
  origin?: { session: Session; messageId?: string };
}

/** More messages than share one time. */
const FEW = 5;

async function lastCopyIn(db: Database, fork: Session): Promise<Message | undefined> {
  const marked = await messagesBefore(db, fork.id, { order: fork.about?.created ?? 0, id: "" }, FEW);
  const matched = fork.copy?.through ? await messagesById(db, fork.id, [fork.copy.through.id]) : [];
  return [...matched, ...marked]
    .filter((row) => isAudible(row) && isCopy(row, fork))
    .sort(byPosition)
    .at(-1);
}

export async function forkPointOf(db: Database, fork: Session): Promise<ForkPoint | undefined> {
  const copy = await lastCopyIn(db, fork);
  if (!copy) return undefined;
  const holders = await getSessions(db, fork.copy?.heldBy ?? []);
  const rank = ({ id }: Session): number => Number(namesAsOrigin(fork, id)) + Number(!!fork.origins?.includes(id));
  const [session] = holders.sort((a, b) => rank(b) - rank(a) || (b.about?.created ?? 0) - (a.about?.created ?? 0));
  if (!session) return { lastCopyId: copy.id };
  const near = await messagesFrom(db, session.id, { order: copy.created, id: "" }, FEW);
  const original =
    (await getMessage(db, session.id, copy.id)) ??
    near.find(({ created, about }) => created === copy.created && about?.role === copy.about?.role);
  return { lastCopyId: copy.id, origin: { session, messageId: original?.id } };
}
