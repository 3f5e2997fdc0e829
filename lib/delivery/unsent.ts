// What a batch would send now.

import { awaitsSending, receiptOf } from "../alignment/message-state";
import type { Outgoing } from "../destinations/outgoing";
import { outgoing } from "../privacy/outgoing";
import { consistentlyWithRules, messagesById, withBlocks } from "../store/messages";
import { readConfig } from "../store/meta";
import { getSession } from "../store/sessions";
import { turnsOf } from "../store/window";
import type { Receipt, Session } from "../transcript/records";
import type { DeliveryContext } from "./context";

export type Unsent = Outgoing & { format: string; receipt?: Receipt };

/** What may be sent of these messages now, less the parts that have a receipt. */
export async function unsent(ctx: DeliveryContext, session: Session, ids: string[]): Promise<Unsent[]> {
  const { db } = ctx;
  const masker = await ctx.masker();
  return consistentlyWithRules(db, async () => {
    const [config, present = session, messages] = await Promise.all([
      readConfig(db),
      getSession(db, session.id),
      messagesById(db, session.id, ids),
    ]);
    const pending = messages.filter((message) => awaitsSending(message, present, config));
    const [fulls, turns] = await Promise.all([withBlocks(db, session.id, pending), turnsOf(db, session.id, pending)]);
    return fulls.map((full) => {
      const whole = outgoing(full, masker, config.settings.sendToolOutput, turns.get(full.message.id));
      const receipt = receiptOf(full.message, config);
      const proven = new Set(receipt?.parts.map((part) => part.digest));
      return {
        ...whole,
        format: full.message.format,
        receipt,
        parts: whole.parts.filter((part) => !proven.has(part.digest)),
      };
    });
  });
}

/**
 * Works out `unsent` ahead of its turn. The function that it resolves with gives that answer if the settings, the
 * secrets and the session's row are as they were, and otherwise a new one. A change to a message's parts or state
 * shows in its session's row.
 */
export async function unsentAhead(
  ctx: DeliveryContext,
  session: Session,
  ids: string[],
): Promise<() => Promise<Unsent[]>> {
  const { db } = ctx;
  const grounds = async (): Promise<string> =>
    JSON.stringify(
      await Promise.all([readConfig(db), getSession(db, session.id), ctx.masker().then(({ rules }) => rules)]),
    );
  const before = await grounds();
  const messages = await unsent(ctx, session, ids);
  return async () => ((await grounds()) === before ? messages : unsent(ctx, session, ids));
}
