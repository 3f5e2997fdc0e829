import { BATCH_MESSAGES } from "../alignment/settle";
import { cancelVerifyAll, startVerifyAll } from "../delivery/auditor";
import type { DeliveryContext } from "../delivery/context";
import { flush, flushAll } from "../delivery/flush";
import { settledPrefix } from "../delivery/plan";
import { unsent } from "../delivery/unsent";
import { repair, verifySession } from "../delivery/verify";
import { isIncidental, localReason, reasonsFor } from "../privacy/local";
import type { Connection } from "../settings/settings";
import { entryOf } from "../store/draft/draft";
import { edit, editSessions, transact, within } from "../store/edit";
import { linkOf, saveLink } from "../store/links";
import { messageIdsOf } from "../store/messages";
import { readConfig } from "../store/meta";
import { hurry, unblock } from "../store/outbox";
import { familyOf, getSession } from "../store/sessions";
import { touch } from "../transcript/entry";
import type { Commands } from "./commands";
import { deleteSession } from "./delete-session";

export type SessionCommand =
  | "flush"
  | "keepLocal"
  | "choose"
  | "star"
  | "retry"
  | "accept"
  | "preview"
  | "verify"
  | "verifyAll"
  | "cancelVerify"
  | "repair"
  | "deleteSession"
  | "searchMemory";

export function sessionCommands(ctx: DeliveryContext): Pick<Commands, SessionCommand> {
  const { db } = ctx;

  async function connected(): Promise<Connection> {
    const { connection } = await readConfig(db);
    if (!connection) throw new Error("No memory server is connected.");
    return connection;
  }

  return {
    async flush(id) {
      await (id ? flush(ctx, [id], "asked") : flushAll(ctx, "asked"));
      await hurry(db, id);
    },
    async keepLocal(id, keep) {
      await editSessions(db, await familyOf(db, id), ctx.now(), (session) => {
        session.keepLocal = keep;
      });
    },
    async choose(id, choice, messageIds) {
      await edit(db, within(id, messageIds ?? (await messageIdsOf(db, id))), ctx.now(), (draft) => {
        const session = draft.sessions.get(id);
        if (!session) return;
        for (const entry of draft.entries.values()) {
          if (!messageIds && !isIncidental(localReason(entry.message, session, draft.config))) continue;
          entry.message.choice = choice === "skip" ? choice : reasonsFor(entry.message, session, draft.config);
          touch(entry);
        }
      });
      if (choice === "skip") await unblock(db, id);
      else await flush(ctx, [id], "asked");
    },
    async star(id, starred, messageId) {
      await edit(db, within(id, messageId ? [messageId] : []), ctx.now(), (draft) => {
        const entry = entryOf(draft, id, messageId ?? "");
        const target = messageId ? entry?.message : draft.sessions.get(id);
        if (target) target.starred = starred;
        if (entry) touch(entry);
      });
    },
    retry: (id) => hurry(db, id),
    async accept(id) {
      const { destination } = await connected();
      await transact(db, async () => {
        const link = await linkOf(db, destination, id);
        if (!link) return;
        const { doubled = [], foreign = [] } = link.verified ?? {};
        const accepted = [
          ...new Set([...link.accepted, ...link.strangers, ...doubled, ...foreign.map((row) => row.id)]),
        ];
        await saveLink(db, { ...link, accepted });
      });
      await unblock(db, id);
    },
    async preview(id, offset) {
      const session = await getSession(db, id);
      if (!session) return { messages: [], total: 0 };
      const { delays } = (await readConfig(db)).settings;
      const { ready } = await settledPrefix(db, session, new Set(), delays, ctx.now() + delays.settleMs);
      const ids = ready.slice(offset, offset + BATCH_MESSAGES).map((message) => message.id);
      return { messages: await unsent(ctx, session, ids), total: ready.length };
    },
    verify: async (id) => void (await verifySession(ctx, id, true)),
    async verifyAll() {
      await connected();
      await startVerifyAll(ctx);
    },
    cancelVerify: () => cancelVerifyAll(ctx),
    async repair(id) {
      const link = await verifySession(ctx, id, true);
      await (link ? ctx.lock(id, () => repair(ctx, link)) : flush(ctx, [id], "repair"));
    },
    deleteSession: (id, onServer) => deleteSession(ctx, id, onServer),
    searchMemory: async (query) => (await ctx.destination(await connected())).search(query),
  };
}
