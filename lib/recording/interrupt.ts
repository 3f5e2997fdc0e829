import { interruptedAt } from "../alignment/settle";
import { COMPANION } from "../connection/companion-status";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import type { EngineAddress } from "../settings/settings";
import { isOfJournal } from "../sources/agents";
import { entryOf } from "../store/draft/draft";
import { edit, editSessions, within } from "../store/edit";
import { engineStatus } from "../store/engines";
import { readConfig } from "../store/meta";
import { recordBreak } from "../store/record";
import { enginesBusy, getSession } from "../store/sessions";
import { unfinishedMessages } from "../store/unfinished";
import type { SessionId } from "../transcript/ids";
import type { Message, Session } from "../transcript/records";

/** Only its engine can say that a run has ended. A read that outlasts the stream can leave one busy on an engine that is gone. */
async function releaseBusy({ db, now }: Context, engines: EngineAddress[]): Promise<void> {
  for (const url of await enginesBusy(db)) {
    // The companion's follower ends its runs itself.
    if (url === COMPANION) continue;
    const isGone = !engines.some((engine) => engine.url === url) || (await engineStatus(db, url))?.state === "down";
    if (isGone) await recordBreak(db, url, now());
  }
}

/** Settles a message as it stands, if it is still unfinished and `isOver`. */
async function interrupt(
  ctx: Context,
  { sessionId, id }: Message,
  isOver: (message: Message, session: Session, now: number) => boolean,
): Promise<void> {
  const logs = await edit(ctx.db, { ...within(sessionId, [id]), bodies: true }, ctx.now(), (draft) => {
    const [entry, session] = [entryOf(draft, sessionId, id), draft.sessions.get(sessionId)];
    if (!entry?.message.unfinished || !session || !isOver(entry.message, session, draft.now)) return;
    entry.message.interrupted = true;
    entry.changed = "body";
    const time = entry.message.changedAt;
    draft.logs.push({
      code: "message.interrupted",
      sessionId,
      messageId: id,
      message: "An answer never finished",
      time,
    });
  });
  ctx.log(logs);
}

/** On the user's word, waits no longer for the rest of a session that no engine is working on, nor for a read of it. */
export async function giveUpWaiting(ctx: Context, id: SessionId): Promise<void> {
  await editSessions(ctx.db, [id], ctx.now(), (session, { config, now }) => {
    if (isOfJournal(session)) session.unreadSince = undefined;
    // An engine's stays unread, as it would once the wait had run out.
    if (session.unreadSince)
      session.unreadSince = Math.min(session.unreadSince, now - config.settings.delays.interruptedMs);
  });
  for (const message of await unfinishedMessages(ctx.db))
    if (message.sessionId === id) await interrupt(ctx, message, (_, { busyOn }) => !busyOn);
}

/** Settles messages that will not finish, and resolves with the time when the next may be due. */
export async function settleInterrupted(ctx: Context): Promise<number> {
  const { db } = ctx;
  const { delays, engines } = (await readConfig(db)).settings;
  await releaseBusy(ctx, engines);
  let next = NEVER;
  for (const seen of await unfinishedMessages(db)) {
    const known = await getSession(db, seen.sessionId);
    const at = known ? interruptedAt(seen, known, delays) : NEVER;
    if (at > ctx.now()) next = Math.min(next, at);
    // Text may have arrived since the look above.
    else await interrupt(ctx, seen, (message, session, now) => interruptedAt(message, session, delays) <= now);
  }
  return next;
}
