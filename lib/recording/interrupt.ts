import { COMPANION } from "../connection/companion-status";
import { endedWithItsRun, interruptedAt } from "../delivery/model/settle";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import type { EngineAddress } from "../settings/settings";
import { isFileBased } from "../sources/agents";
import { readConfig } from "../store/core/meta";
import { enginesBusy, getSession } from "../store/core/sessions";
import { unfinishedMessages } from "../store/core/unfinished";
import { findEntry } from "../store/edit/draft";
import { edit, editSessions, scopeOf } from "../store/edit/edit";
import { engineStatus } from "../store/recording/engines";
import { recordStreamBreak } from "../store/recording/record-engine";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/message";
import type { Session } from "../transcript/session";

/**
 * Clears `busyOn` for engines that are down or removed. A read that outlasts the stream can leave a session marked
 * busy.
 */
async function releaseBusy({ db, now }: JobContext, engines: EngineAddress[]): Promise<void> {
  for (const url of await enginesBusy(db)) {
    // The companion's recorder ends its own runs.
    if (url === COMPANION) continue;
    const isGone = !engines.some((engine) => engine.url === url) || (await engineStatus(db, url))?.state === "down";
    if (isGone) await recordStreamBreak(db, url, now());
  }
}

/** Marks a message as interrupted, which makes it final, if it is still unfinished and `isOver`. */
async function interrupt(
  ctx: JobContext,
  { sessionId, id }: Message,
  isOver: (message: Message, session: Session, now: number) => boolean,
): Promise<void> {
  const logs = await edit(ctx.db, { ...scopeOf(sessionId, [id]), bodies: true }, ctx.now(), (draft) => {
    const [entry, session] = [findEntry(draft, sessionId, id), draft.sessions.get(sessionId)];
    if (!entry?.message.unfinished || !session || !isOver(entry.message, session, draft.now)) return;
    entry.message.interrupted = true;
    entry.changed = "body";
    // The end of a run is logged by itself. An engine that restarts may touch an answer, which then looks unfinished again.
    if (endedWithItsRun(entry.message, session) || session.loggedInterruption === id) return;
    session.loggedInterruption = id;
    const time = entry.message.changedAt;
    draft.logs.push({
      code: "message.interrupted",
      sessionId,
      messageId: id,
      message: "An answer never finished",
      fold: id,
      time,
    });
  });
  ctx.log(logs);
}

/**
 * At the user's request, stops waiting for a read of the session, and for unfinished messages that no engine is working
 * on.
 */
export async function giveUpWaiting(ctx: JobContext, id: SessionId): Promise<void> {
  await editSessions(ctx.db, [id], ctx.now(), (session, { config, now }) => {
    if (isFileBased(session)) session.unreadSince = undefined;
    // An engine's session stays marked unread, as it would after the wait had timed out.
    if (session.unreadSince)
      session.unreadSince = Math.min(session.unreadSince, now - config.settings.delays.interruptedMs);
  });
  for (const message of await unfinishedMessages(ctx.db))
    if (message.sessionId === id) await interrupt(ctx, message, (_, { busyOn }) => !busyOn);
}

/** Marks messages that will never finish as interrupted. Resolves with the time when the next one may be due. */
export async function settleInterrupted(ctx: JobContext): Promise<number> {
  const { db } = ctx;
  const { delays, engines } = (await readConfig(db)).settings;
  await releaseBusy(ctx, engines);
  let next = NEVER;
  for (const seen of await unfinishedMessages(db)) {
    const known = await getSession(db, seen.sessionId);
    const at = known ? interruptedAt(seen, known, delays) : NEVER;
    if (at > ctx.now()) next = Math.min(next, at);
    // Checked again inside the transaction, because text may have arrived since the read above.
    else await interrupt(ctx, seen, (message, session, now) => interruptedAt(message, session, delays) <= now);
  }
  return next;
}
