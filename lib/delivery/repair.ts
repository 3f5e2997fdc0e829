// The user's two answers to messages that the server has lost: send them again, or leave them out.

import type { Link } from "../alignment/link";
import { isWithheld, reasonsFor } from "../privacy/local";
import type { Config } from "../settings/settings";
import type { Draft } from "../store/draft/draft";
import { edit, transact, within } from "../store/edit";
import { keepOffspringLocal } from "../store/keep-local";
import { linkOf, saveLink } from "../store/links";
import { unblock } from "../store/outbox";
import { touch } from "../transcript/entry";
import type { Message, Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { requeue } from "./flush";

type Decide = (message: Message, session: Session, draft: Draft, link: Link) => void;

/** What the verification found no longer holds afterwards, so it goes, and the next audit takes the session first. */
function settleMissing(ctx: DeliveryContext, { destination, sessionId }: Link, decide: Decide): Promise<void> {
  const { db } = ctx;
  return transact(db, async () => {
    const link = await linkOf(db, destination, sessionId);
    if (link?.verified?.missing.length) {
      await edit(db, within(sessionId, link.verified.missing), ctx.now(), (draft) => {
        const session = draft.sessions.get(sessionId);
        for (const entry of draft.entries.values()) {
          if (session) decide(entry.message, session, draft, link);
          touch(entry);
        }
      });
      await saveLink(db, { ...link, verified: undefined }, ctx.now());
      await unblock(db, sessionId);
    }
    await requeue(ctx, sessionId, "repair");
  });
}

/** Lets a message that the server once had go again, whatever its age and even if the engine has deleted it. */
export function overrule(message: Message, session: Session, config: Config): void {
  const reasons = reasonsFor(message, session, config);
  if (reasons.length > 0 && !isWithheld(message, session, config)) message.choice = reasons;
}

/** Sends them from our copy, in order with all that is pending. */
export const repair = (ctx: DeliveryContext, link: Link): Promise<void> =>
  settleMissing(ctx, link, (message, session, { config }) => overrule(message, session, config));

/** A session that is gone as a whole was deleted on purpose, so what is said in it later stays here too. */
export const leaveOut = (ctx: DeliveryContext, link: Link): Promise<void> =>
  transact(ctx.db, async () => {
    let isGone = false;
    await settleMissing(ctx, link, (message, session, _, { verified }) => {
      message.choice = "skip";
      isGone = verified?.archived === 0;
      if (isGone) session.keepLocal = true;
    });
    if (isGone) await keepOffspringLocal(ctx.db, [link.sessionId], ctx.now());
  });
