// Removes a brief's file as soon as its session may no longer be given. The companion removes the others after a day.

import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { isWithheldFromAgents } from "../privacy/agents";
import type { Companion } from "../sources/jsonl/companion-client";
import { changeMeta, getMeta, readConfig } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import type { SessionId } from "../transcript/ids";

/** Longer than the companion keeps a file. */
const WATCHED_MS = 2 * 86_400_000;

/** Resolves with the file's path. It is noted first, so that a kill leaves no file unwatched. */
export async function saveBriefFile(
  ctx: JobContext,
  companion: Companion,
  id: SessionId,
  text: string,
): Promise<string> {
  const now = ctx.now();
  await changeMeta(ctx.db, "briefs", (briefs = []) => [
    ...briefs.filter(({ sessionId, at }) => sessionId !== id && at > now - WATCHED_MS),
    { sessionId: id, at: now },
  ]);
  return companion.ask("saveBrief", id, text);
}

export async function removeWithheldBriefs({ db, now }: JobContext, companion: Companion | undefined): Promise<number> {
  const briefs = ((companion && (await getMeta(db, "briefs"))) || []).filter(({ at }) => at > now() - WATCHED_MS);
  for (const { sessionId } of briefs) {
    const [session, config] = await Promise.all([getSession(db, sessionId), readConfig(db)]);
    if (session && !isWithheldFromAgents(session, config) && config.settings.answersAgents !== false) continue;
    await companion?.ask("removeBrief", sessionId);
    await changeMeta(db, "briefs", (all) => all?.filter((brief) => brief.sessionId !== sessionId));
  }
  return NEVER;
}
