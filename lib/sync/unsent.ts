// What a batch would send now.
import { receiptOf, stateOf } from "../core/message-state";
import { type Outgoing, outgoing } from "../core/outgoing";
import type { Message, Receipt, Session } from "../core/records";
import { readConfig } from "../store/meta";
import { messagesById, withParts } from "../store/reads";
import type { Context } from "./context";

export type Unsent = Outgoing & { receipt?: Receipt };

/** Messages in their outgoing form, by all that the form depends on. */
export type Forms = Map<string, Outgoing>;

/**
 * What may be sent of these messages now, less the parts that have a receipt. A message whose form is in `forms`
 * is not read and masked again, and the others are added to it.
 */
export async function unsent(
  ctx: Context,
  session: Session,
  ids: string[],
  forms: Forms = new Map(),
): Promise<Unsent[]> {
  const { db } = ctx;
  const masker = await ctx.masker();
  return db.transaction("r", [db.messages, db.bodies, db.chunks, db.sessions, db.meta], async () => {
    const [config, present = session, messages] = await Promise.all([
      readConfig(db),
      db.sessions.get(session.id),
      messagesById(db, ids),
    ]);
    const { sendToolOutput } = config.settings;
    const keyOf = ({ id, version, digests }: Message): string =>
      [id, version, digests, masker.rules, sendToolOutput].join();
    const pending = messages.filter(
      (message) => !message.unfinished && stateOf(message, present, config) === "pending",
    );
    const unknown = pending.filter((message) => !forms.has(keyOf(message)));
    for (const { message, parts } of await withParts(db, unknown))
      forms.set(keyOf(message), outgoing(message, parts, masker, sendToolOutput));
    return pending.flatMap((message) => {
      const whole = forms.get(keyOf(message));
      const receipt = receiptOf(message, config);
      const proven = new Set(receipt?.parts.map((part) => part.digest));
      return whole ? { ...whole, receipt, parts: whole.parts.filter((part) => !proven.has(part.digest)) } : [];
    });
  });
}
