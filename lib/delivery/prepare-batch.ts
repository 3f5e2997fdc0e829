// Prepares a batch: works out exactly what its messages would send now, after masking.

import type { OutgoingMessage } from "../destinations/outgoing";
import { toOutgoingMessage } from "../privacy/outgoing";
import { promptIdsOf } from "../store/core/message-ranges";
import { fullMessages, readTransactionWithSettings } from "../store/core/messages";
import { readConfig } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import type { Message, Receipt } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import { isSendableNow, policyHashOf, receiptOf } from "./model/message-state";
import { peerOf } from "./model/peer";

export type PreparedMessage = OutgoingMessage &
  Pick<Message, "format" | "sendableBytes" | "textTokens"> & { receipt?: Receipt };

export interface Batch {
  messages: PreparedMessage[];
  peer: string | undefined;
  /** The rules that the batch was prepared with. It may be sent only while they are unchanged. */
  policyHash: string;
}

/** The content that may be sent of these messages now, without the parts that have a receipt. */
export async function prepareBatch(ctx: DeliveryContext, session: Session, ids: string[]): Promise<Batch> {
  const { db } = ctx;
  const { config, current, withContent, turns } = await readTransactionWithSettings(db, async () => {
    const [config, current = session, messages] = await Promise.all([
      readConfig(db),
      getSession(db, session.id),
      fullMessages(db, session.id, ids),
    ]);
    const withContent = messages.filter(({ message }) => isSendableNow(message, current, config));
    const turns = await promptIdsOf(
      db,
      session.id,
      withContent.map(({ message }) => message),
    );
    return { config, current, withContent, turns };
  });
  const masker = await ctx.masker(config.settings);
  const messages = withContent.map((full) => {
    const whole = toOutgoingMessage(full, masker, config.settings.sendToolOutput, turns.get(full.message.id));
    const receipt = receiptOf(full.message, config);
    const proven = new Set(receipt?.parts.map((part) => part.digest));
    return {
      ...whole,
      format: full.message.format,
      sendableBytes: full.message.sendableBytes,
      textTokens: full.message.textTokens,
      receipt,
      parts: whole.parts.filter((part) => !proven.has(part.digest)),
    };
  });
  return { messages, peer: peerOf(current, config), policyHash: policyHashOf(current, config) };
}

/**
 * Prepares a batch in advance. The returned function gives that batch if the settings, the secrets and the session's
 * row are unchanged, and otherwise prepares it again. Any change to a message's parts or state also changes its
 * session's row.
 */
export async function prepareBatchAhead(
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
  const batch = await prepareBatch(ctx, session, ids);
  return async () => ((await state()) === before ? batch : prepareBatch(ctx, session, ids));
}
