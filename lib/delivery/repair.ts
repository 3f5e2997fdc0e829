// The user's two choices for messages that the server has lost: send them again, or leave them out.

import { allLocalReasons, isWithheldByUser } from "../privacy/local";
import type { Config } from "../settings/settings";
import { linkOf, saveLink } from "../store/delivery/links";
import { unblock } from "../store/delivery/outbox";
import type { Draft } from "../store/edit/draft";
import { edit, editTransaction, scopeOf } from "../store/edit/edit";
import { keepDescendantsLocal } from "../store/withdrawal/keep-local";
import { markRowChanged } from "../transcript/draft-entry";
import type { Message } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import { requeue } from "./flush";
import type { Link } from "./model/link";

type Decide = (message: Message, session: Session, draft: Draft, link: Link) => void;

/**
 * Applies the choice to each missing message. The verification result is then out of date, so it is cleared, which also
 * puts the session first in the next audit.
 */
function resolveMissing(ctx: DeliveryContext, { destination, sessionId }: Link, decide: Decide): Promise<void> {
  const { db } = ctx;
  return editTransaction(db, async () => {
    const link = await linkOf(db, destination, sessionId);
    if (link?.verified?.missing.length) {
      await edit(db, scopeOf(sessionId, link.verified.missing), ctx.now(), (draft) => {
        const session = draft.sessions.get(sessionId);
        for (const entry of draft.entries.values()) {
          if (session) decide(entry.message, session, draft, link);
          markRowChanged(entry);
        }
      });
      await saveLink(db, { ...link, verified: undefined }, ctx.now());
      await unblock(db, sessionId);
    }
    await requeue(ctx, sessionId, "repair");
  });
}

/** Allows a message that the server once had to be sent again, even if it is old or the engine has deleted it. */
export function allowResending(message: Message, session: Session, config: Config): void {
  const reasons = allLocalReasons(message, session, config);
  if (reasons.length > 0 && !isWithheldByUser(message, session, config)) message.choice = reasons;
}

/** Sends the missing messages from our copy, in order with the other pending messages. */
export const repair = (ctx: DeliveryContext, link: Link): Promise<void> =>
  resolveMissing(ctx, link, (message, session, { config }) => allowResending(message, session, config));

/**
 * Skips the missing messages. If the whole session is gone, it was deleted on purpose, so later messages stay local
 * too.
 */
export const leaveOut = (ctx: DeliveryContext, link: Link): Promise<void> =>
  editTransaction(ctx.db, async () => {
    let isGone = false;
    await resolveMissing(ctx, link, (message, session, _, { verified }) => {
      message.choice = "skip";
      isGone = verified?.archived === 0;
      if (isGone) session.keepLocal = true;
    });
    if (isGone) await keepDescendantsLocal(ctx.db, [link.sessionId], ctx.now());
  });
