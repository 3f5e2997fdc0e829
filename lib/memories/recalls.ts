// The two ways to learn of a recall besides recording it: asking the plugin, and searching what was stored before.

import { recallIn, recallTold } from "../alignment/recall";
import { failedAs, RequestFailure } from "../connection/failure";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import type { Engine } from "../sources/engine";
import { transact } from "../store/edit";
import { fullMessages, messagesById } from "../store/messages";
import { deleteMeta, getMeta, setMeta } from "../store/meta";
import { recallsInto, saveRecalls } from "../store/recalls";
import { getSession, sessionIdsAfter, sessionsActiveAfter } from "../store/sessions";
import { lastPrompts, pagesOf } from "../store/window";
import type { SessionId } from "../transcript/ids";
import type { Session, ToldRecall } from "../transcript/records";

/** Asking starts a project's plugins, so a session is asked about only this soon after its last message. */
const JUST_RAN_MS = 300_000;
/** The plugin tells of this many of the latest prompts. */
const PLUGIN_KEEPS = 10;
const MOST_AT_ONCE = 50;
const AFTER_FAILURE_MS = 30_000;

function saveTold({ db }: Context, id: SessionId, told: ToldRecall[]): Promise<void> {
  const byId = new Map(told.map((recall) => [recall.messageId, recall]));
  return transact(db, async () => {
    const [session, messages] = await Promise.all([getSession(db, id), messagesById(db, id, [...byId.keys()])]);
    const recalls = messages.flatMap((message) => {
      const recall = byId.get(message.id);
      return session && recall ? recallTold(message, session, recall) : [];
    });
    await saveRecalls(db, recalls);
  });
}

/** Returns a step that asks about a session with prompts whose recall is not known: once as a run begins, and once as it ends. */
export function createRecallAsker(
  ctx: Context,
  engineAt: (url: string | undefined) => Promise<Engine | undefined>,
): () => Promise<number> {
  const { db } = ctx;
  let asked = new Map<SessionId, string>();

  /** Resolves with what was asked about, if the engine can be asked. */
  async function ask({ id, engine: url, directory, busyOn }: Session): Promise<string | undefined> {
    const engine = await engineAt(url);
    if (!engine?.recalls) return undefined;
    const [latest] = await lastPrompts(db, id, 1);
    const moment = `${latest?.id} ${busyOn}`;
    if (asked.get(id) === moment) return moment;
    const prompts = (await lastPrompts(db, id, PLUGIN_KEEPS)).map((prompt) => prompt.id);
    if ((await recallsInto(db, id, prompts)).length < prompts.length)
      await saveTold(ctx, id, await engine.recalls(id, directory));
    return moment;
  }

  return async () => {
    const since = ctx.now() - JUST_RAN_MS;
    const hasJustRun = ({ last, deletedAt, directory }: Session): boolean =>
      (last?.created ?? 0) > since && !deletedAt && directory !== "";
    const moments = new Map<SessionId, string>();
    let next = NEVER;
    for (const session of await sessionsActiveAfter(db, since, MOST_AT_ONCE, hasJustRun)) {
      try {
        moments.set(session.id, (await ask(session)) ?? "");
      } catch (error) {
        if (!(error instanceof RequestFailure)) throw error;
        const message = `Could not ask the plugin what it recalled: ${error.message}`;
        if (!failedAs(error, "unreachable", "auth"))
          ctx.log({ code: "recall.unknown", sessionId: session.id, message });
        next = ctx.now() + AFTER_FAILURE_MS;
      }
    }
    asked = moments;
    return next;
  };
}

const PAGE = 500;

/** Searches one session that an earlier release stored. */
export async function findEarlierRecalls(ctx: Context): Promise<number> {
  const { db } = ctx;
  const after = await getMeta(db, "recallsFoundTo");
  if (after === undefined) return NEVER;
  const [id] = await sessionIdsAfter(db, after, 1);
  if (!id) return deleteMeta(db, "recallsFoundTo").then(() => NEVER);
  for await (const page of pagesOf(db, id, PAGE)) {
    const ids = page.flatMap(({ id, about }) => (about && about.role !== "assistant" ? id : []));
    const fulls = await ctx.awake(() => fullMessages(db, id, ids));
    await transact(db, async () => {
      const session = await getSession(db, id);
      await saveRecalls(
        db,
        fulls.flatMap((full) => (session && recallIn(full, session)) ?? []),
      );
    });
  }
  await setMeta(db, "recallsFoundTo", id);
  return 0;
}
