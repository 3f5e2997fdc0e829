// What a batch would send now.
import { receiptOf, stateOf } from "../alignment/message-state";
import type { Outgoing } from "../destinations/outgoing";
import type { Context } from "../loops/context";
import { outgoing } from "../privacy/outgoing";
import { readConfig } from "../store/meta";
import { messagesById, withParts } from "../store/reads";
import type { Receipt, Session } from "../transcript/records";

export type Unsent = Outgoing & { receipt?: Receipt };

/** What may be sent of these messages now, less the parts that have a receipt. */
export async function unsent(ctx: Context, session: Session, ids: string[]): Promise<Unsent[]> {
  const { db } = ctx;
  const masker = await ctx.masker();
  return db.transaction("r", [db.messages, db.bodies, db.chunks, db.sessions, db.meta], async () => {
    const [config, present = session, messages] = await Promise.all([
      readConfig(db),
      db.sessions.get(session.id),
      messagesById(db, ids),
    ]);
    const pending = messages.filter(
      (message) => !message.unfinished && stateOf(message, present, config) === "pending",
    );
    return (await withParts(db, pending)).map(({ message, parts }) => {
      const whole = outgoing(message, parts, masker, config.settings.sendToolOutput);
      const receipt = receiptOf(message, config);
      const proven = new Set(receipt?.parts.map((part) => part.digest));
      return { ...whole, receipt, parts: whole.parts.filter((part) => !proven.has(part.digest)) };
    });
  });
}

/**
 * Works out `unsent` ahead of its turn. The function that it resolves with gives that answer if the settings, the
 * secrets and the session's row are as they were, and otherwise a new one. A change to a message's parts or state
 * shows in its session's row.
 */
export async function unsentAhead(ctx: Context, session: Session, ids: string[]): Promise<() => Promise<Unsent[]>> {
  const { db } = ctx;
  const grounds = async (): Promise<string> =>
    JSON.stringify(
      await Promise.all([readConfig(db), db.sessions.get(session.id), ctx.masker().then(({ rules }) => rules)]),
    );
  const before = await grounds();
  const messages = await unsent(ctx, session, ids);
  return async () => ((await grounds()) === before ? messages : unsent(ctx, session, ids));
}
