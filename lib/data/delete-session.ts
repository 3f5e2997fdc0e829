// Deletes a session at the user's request.

import type { DeliveryContext } from "../delivery/context";
import { removeByName, removeGenerations } from "../delivery/generations";
import { otherWritersNames } from "../delivery/model/exposure";
import { plural } from "../format/plural";
import type { Connection } from "../settings/settings";
import { readConfig } from "../store/core/meta";
import { getSession, sessionWithSubagents } from "../store/core/sessions";
import { linkOf } from "../store/delivery/links";
import { outboxOf } from "../store/delivery/outbox";
import { removeSession } from "../store/edit/remove-session";
import { deleteLogsOf } from "../store/log/logs";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";

async function removeFromServer(ctx: DeliveryContext, connection: Connection, session: Session): Promise<void> {
  // An append that arrived after the deletion would recreate the session.
  if ((await outboxOf(ctx.db, session.id)).some(({ attempt }) => attempt && attempt.openUntil > ctx.now()))
    throw new Error("Some of its messages may still be on their way to the memory server. Try again in two minutes.");
  const [link, server] = [await linkOf(ctx.db, connection.destination, session.id), await ctx.destination(connection)];
  await removeGenerations(server, session, (link?.earlier.length ?? 0) + 1);
  await removeByName(server, otherWritersNames(session, link));
}

/**
 * Also deletes its subagents, and resolves with all the ids. If the server fails to delete a session, it is kept here so that the user can try again.
 */
export async function deleteFamily(ctx: DeliveryContext, id: SessionId, onServer: boolean): Promise<SessionId[]> {
  const { db } = ctx;
  const { connection } = await readConfig(db);
  if (onServer && !connection) throw new Error("No memory server is connected.");
  const family = await sessionWithSubagents(db, id);
  for (const member of family.toReversed()) {
    await ctx.lock(member, async () => {
      const session = await getSession(db, member);
      const job = session?.withdrawing;
      if (job && job.destination === connection?.destination && job.step !== "stopped")
        throw new Error("It is being taken back or replaced. Delete it once that has ended.");
      if (session && onServer && connection) await removeFromServer(ctx, connection, session);
      await removeSession(db, member, { by: "user", onServer }, ctx.now());
    });
  }
  await deleteLogsOf(db, new Set(family));
  return family;
}

export function logDeletion(ctx: DeliveryContext, ids: SessionId[], onServer: boolean): void {
  const where = onServer ? "this browser and the memory server" : "this browser";
  ctx.log({
    code: "session.removed",
    message: `Deleted ${plural(ids.length, "session")} from ${where}`,
    details: { sessionIds: ids },
  });
}
