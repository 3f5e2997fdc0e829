import { interruptedAt } from "../alignment/settle";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import type { EngineAddress } from "../settings/settings";
import { entryOf } from "../store/draft/draft";
import { edit, within } from "../store/edit";
import { engineStatus } from "../store/engines";
import { unfinishedMessages } from "../store/messages";
import { readConfig } from "../store/meta";
import { recordBreak } from "../store/record";
import { enginesBusy, getSession } from "../store/sessions";

/** Only its engine can say that a run has ended. A read that outlasts the stream can leave one busy on an engine that is gone. */
async function releaseBusy({ db, now }: Context, engines: EngineAddress[]): Promise<void> {
  for (const url of await enginesBusy(db)) {
    const isGone = !engines.some((engine) => engine.url === url) || (await engineStatus(db, url))?.state === "down";
    if (isGone) await recordBreak(db, url, now());
  }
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
    if (at > ctx.now()) {
      next = Math.min(next, at);
      continue;
    }
    const logs = await edit(db, { ...within(seen.sessionId, [seen.id]), bodies: true }, ctx.now(), (draft) => {
      const entry = entryOf(draft, seen.sessionId, seen.id);
      const session = draft.sessions.get(seen.sessionId);
      // Text may have arrived since the look above.
      if (!entry?.message.unfinished || !session || interruptedAt(entry.message, session, delays) > draft.now) return;
      entry.message.interrupted = true;
      entry.changed = "body";
      draft.logs.push({
        code: "message.interrupted",
        sessionId: session.id,
        messageId: seen.id,
        message: "An answer never finished",
      });
    });
    ctx.log(logs);
  }
  return next;
}
