// What a batch would send now.

import { groundsOf, isToSend, receiptOf } from "../alignment/message-state";
import { peerOf } from "../alignment/peer";
import type { Outgoing } from "../destinations/outgoing";
import { outgoing } from "../privacy/outgoing";
import { consistentlyWithRules, messagesById, withBlocks } from "../store/messages";
import { readConfig } from "../store/meta";
import { getSession } from "../store/sessions";
import { turnsOf } from "../store/window";
import type { Message, Receipt, Session } from "../transcript/records";
import type { DeliveryContext } from "./context";

export type Unsent = Outgoing & Pick<Message, "format" | "sendableBytes"> & { receipt?: Receipt };

export interface Batch {
  messages: Unsent[];
  peer: string | undefined;
  /** The rules by which it was made. It may leave only while they still stand. */
  grounds: string;
}

/** What may be sent of these messages now, less the parts that have a receipt. */
export async function unsent(ctx: DeliveryContext, session: Session, ids: string[]): Promise<Batch> {
  const { db } = ctx;
  const { config, present, fulls, turns } = await consistentlyWithRules(db, async () => {
    const [config, present = session, messages] = await Promise.all([
      readConfig(db),
      getSession(db, session.id),
      messagesById(db, session.id, ids),
    ]);
    const leaving = messages.filter((message) => isToSend(message, present, config));
    const [fulls, turns] = await Promise.all([withBlocks(db, session.id, leaving), turnsOf(db, session.id, leaving)]);
    return { config, present, fulls, turns };
  });
  const masker = await ctx.masker(config.settings);
  const messages = fulls.map((full) => {
    const whole = outgoing(full, masker, config.settings.sendToolOutput, turns.get(full.message.id));
    const receipt = receiptOf(full.message, config);
    const proven = new Set(receipt?.parts.map((part) => part.digest));
    return {
      ...whole,
      format: full.message.format,
      sendableBytes: full.message.sendableBytes,
      receipt,
      parts: whole.parts.filter((part) => !proven.has(part.digest)),
    };
  });
  return { messages, peer: peerOf(present, config), grounds: groundsOf(present, config) };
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
): Promise<() => Promise<Batch>> {
  const { db } = ctx;
  const state = async (): Promise<string> =>
    JSON.stringify(
      await Promise.all([readConfig(db), getSession(db, session.id), ctx.masker().then(({ rules }) => rules)]),
    );
  const before = await state();
  const batch = await unsent(ctx, session, ids);
  return async () => ((await state()) === before ? batch : unsent(ctx, session, ids));
}
