import { startDeleting, stopDeleting } from "../../data/delete-many";
import { deleteFamily, logDeletion } from "../../data/delete-session";
import { cancelVerifyAll, startVerifyAll } from "../../delivery/auditor";
import { type DeliveryContext, requireConnection } from "../../delivery/context";
import { flush, flushAll } from "../../delivery/flush";
import { type Link, linkBlockerOf } from "../../delivery/model/link";
import { BATCH_MESSAGES } from "../../delivery/model/settle";
import { settledPrefix } from "../../delivery/plan";
import { prepareBatch } from "../../delivery/prepare-batch";
import { leaveOut, repair } from "../../delivery/repair";
import { verifySession } from "../../delivery/verify";
import { allLocalReasons, isAutomaticReason, isPrivate, localReason } from "../../privacy/local";
import { toOutgoingMessage } from "../../privacy/outgoing";
import { giveUpWaiting } from "../../recording/interrupt";
import { messageIdsOf } from "../../store/core/message-ranges";
import { fullMessages } from "../../store/core/messages";
import { deleteMeta, readConfig } from "../../store/core/meta";
import { descendantsOf, getSession, getSessions, sessionWithSubagents } from "../../store/core/sessions";
import { linkOf, linksWithLosses, mismatchedLinks, saveLink } from "../../store/delivery/links";
import { retryNow, unblock } from "../../store/delivery/outbox";
import { findEntry } from "../../store/edit/draft";
import { edit, editSessions, scopeOf } from "../../store/edit/edit";
import { updateNewestStates } from "../../store/edit/update-states";
import { propagateToDescendants } from "../../store/forks/link";
import { markUnread } from "../../store/recording/side-effects";
import { markRowChanged } from "../../transcript/draft-entry";
import { hasUnknownOrigin } from "../../transcript/forks";
import type { SessionId } from "../../transcript/ids";
import { sumLeftOut } from "../../transcript/placeholders";
import { MAX_NAME_LENGTH } from "../../transcript/session";
import { saveSettings } from "../change-settings";
import { maskLogRow } from "../logger";
import { dismiss } from "../show-alerts";
import type { Commands } from "./types";

export type SessionCommand =
  | "flush"
  | "sendUnfinished"
  | "readAgain"
  | "dismiss"
  | "keepLocal"
  | "choose"
  | "rename"
  | "star"
  | "retry"
  | "accept"
  | "acceptAll"
  | "decideWrapper"
  | "maskLogs"
  | "preview"
  | "verify"
  | "verifyAll"
  | "cancelVerify"
  | "repair"
  | "repairAll"
  | "leaveOut"
  | "leftOut"
  | "rebuildIndex"
  | "deleteSession"
  | "startDeleting"
  | "stopDeleting";

export function sessionCommands(ctx: DeliveryContext): Pick<Commands, SessionCommand> {
  const { db } = ctx;

  async function changeLink(id: SessionId, change: (link: Link) => Link): Promise<void> {
    const { destination } = await requireConnection(ctx);
    await ctx.lock(id, async () => {
      const link = await linkOf(db, destination, id);
      if (link) await saveLink(db, change(link), ctx.now());
    });
  }

  async function accept(id: SessionId): Promise<void> {
    const latestAt = Math.max(ctx.now(), (await getSession(db, id))?.last?.created ?? 0);
    await changeLink(id, (link) => {
      const { doubled = [], foreign = [] } = link.verified ?? {};
      const accepted = new Set([
        ...link.accepted,
        ...link.strangers,
        ...(link.twin && linkBlockerOf(link) === "twin" ? [link.twin] : []),
        ...doubled,
        ...foreign.map((row) => row.id),
      ]);
      return {
        ...link,
        accepted: [...accepted],
        matchUpTo: linkBlockerOf(link) === "strangers" ? latestAt : link.matchUpTo,
      };
    });
    await unblock(db, id);
  }

  return {
    async flush(id) {
      await (id ? flush(ctx, [id], "asked") : flushAll(ctx, "asked"));
      await retryNow(db, id);
    },
    async sendUnfinished(id) {
      await giveUpWaiting(ctx, id);
      await flush(ctx, [id], "asked");
    },
    async readAgain(id) {
      await editSessions(db, [id], ctx.now(), (session, draft) => {
        if (!session.readRetry) return;
        session.readRetry.at = 0;
        markUnread(draft, session);
      });
    },
    dismiss: (keys) => dismiss(ctx, keys),
    async keepLocal(ids, keep) {
      // Keeping a session local includes its forks. Allowing it again does not, because each fork is decided
      // separately.
      await editSessions(
        db,
        await (keep ? descendantsOf : sessionWithSubagents)(db, ...[ids].flat()),
        ctx.now(),
        (session) => {
          session.keepLocal = keep;
          session.beforeTakeBack = undefined;
        },
      );
    },
    async choose(id, choice, messageIds) {
      await edit(db, scopeOf(id, messageIds ?? (await messageIdsOf(db, id))), ctx.now(), (draft) => {
        const session = draft.sessions.get(id);
        if (!session) return;
        // Unresolved privacy is waived if the user asks to send the session itself, or if it has no engine that could
        // resolve it.
        if (choice === "send" && (messageIds?.length === 0 || !session.engine))
          session.waived = draft.config.settings.localProjects;
        if (choice === "send" && messageIds?.length === 0 && hasUnknownOrigin(session))
          session.copy = { ...session.copy, isTraced: true };
        for (const entry of draft.entries.values()) {
          if (!messageIds && !isAutomaticReason(localReason(entry.message, session, draft.config))) continue;
          entry.message.choice = choice === "skip" ? choice : allLocalReasons(entry.message, session, draft.config);
          markRowChanged(entry);
        }
      });
      if (messageIds?.length === 0) await propagateToDescendants(db, id, ctx.now());
      if (choice === "skip") await unblock(db, id);
      else await flush(ctx, [id], "asked");
    },
    async rename(id, typed) {
      const name = typed.replace(/\s+/g, " ").trim();
      if (name.length > MAX_NAME_LENGTH) throw new Error(`A name can have at most ${MAX_NAME_LENGTH} characters.`);
      await edit(db, scopeOf(id, []), ctx.now(), (draft) => {
        const session = draft.sessions.get(id);
        if (session) session.name = name || undefined;
      });
    },
    async star(id, starred, messageId) {
      await edit(db, scopeOf(id, messageId ? [messageId] : []), ctx.now(), (draft) => {
        const entry = findEntry(draft, id, messageId ?? "");
        const target = messageId ? entry?.message : draft.sessions.get(id);
        if (target) target.starred = starred;
        if (entry) markRowChanged(entry);
      });
    },
    async retry(id) {
      await changeLink(id, (link) => ({ ...link, barren: undefined }));
      await retryNow(db, id);
    },
    accept,
    async acceptAll() {
      const config = await readConfig(db);
      const links = await mismatchedLinks(db, (await requireConnection(ctx)).destination, Number.POSITIVE_INFINITY);
      const ids = links.flatMap((link) => (linkBlockerOf(link) === "strangers" ? link.sessionId : []));
      for (const session of await getSessions(db, ids)) if (!isPrivate(session, config)) await accept(session.id);
    },

    async decideWrapper(name, isTyped) {
      const others = (await readConfig(db)).settings.wrappers.filter((wrapper) => wrapper.name !== name);
      await saveSettings(ctx, { wrappers: isTyped === undefined ? others : [...others, { name, isTyped }] });
      await updateNewestStates(db, ctx.now());
    },

    async maskLogs(rows) {
      const masker = await ctx.masker();
      return rows.map((row) => maskLogRow(row, masker));
    },

    async preview(id, offset) {
      const session = await getSession(db, id);
      if (!session) return { messages: [], total: 0 };
      const config = await readConfig(db);
      const { ready } = await settledPrefix(
        db,
        session,
        new Set(),
        config,
        ctx.now() + config.settings.delays.settleMs,
      );
      const ids = ready.slice(offset, offset + BATCH_MESSAGES).map((message) => message.id);
      return { messages: (await prepareBatch(ctx, session, ids)).messages, total: ready.length };
    },
    async leftOut(id, messageIds) {
      const [{ settings }, masker, withContent] = await Promise.all([
        readConfig(db),
        ctx.masker(),
        fullMessages(db, id, messageIds),
      ]);
      return withContent.map((full) => [
        full.message.id,
        sumLeftOut(toOutgoingMessage(full, masker, settings.sendToolOutput).parts),
      ]);
    },
    verify: async (id) => void (await verifySession(ctx, id, true)),
    async verifyAll() {
      await requireConnection(ctx);
      await startVerifyAll(ctx, true);
    },
    cancelVerify: () => cancelVerifyAll(ctx),
    async repair(id) {
      const link = await verifySession(ctx, id, true);
      await (link ? ctx.lock(id, () => repair(ctx, link)) : flush(ctx, [id], "repair"));
    },
    async repairAll() {
      for (const link of await linksWithLosses(db, (await requireConnection(ctx)).destination))
        await ctx.lock(link.sessionId, () => repair(ctx, link));
    },
    async leaveOut(id) {
      const link = await linkOf(db, (await requireConnection(ctx)).destination, id);
      if (link) await ctx.lock(id, () => leaveOut(ctx, link));
    },
    rebuildIndex: () => deleteMeta(db, "index"),
    deleteSession: async (id, onServer) => logDeletion(ctx, await deleteFamily(ctx, id, onServer), onServer),
    startDeleting: (ids, onServer) => startDeleting(ctx, ids, onServer),
    stopDeleting: () => stopDeleting(db),
  };
}
