// Asks an engine's memory plugin what it recalled, for prompts whose transcript does not show it.

import { isFailureOfKind, RequestFailure } from "../connection/failure";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import type { Engine } from "../sources/http/engine";
import { lastPrompts } from "../store/core/message-ranges";
import { messagesById } from "../store/core/messages";
import { getSession, sessionsActiveAfter } from "../store/core/sessions";
import { editTransaction } from "../store/edit/edit";
import { recallsInto, saveRecalls } from "../store/memories/recalls";
import type { SessionId } from "../transcript/ids";
import type { ReportedRecall } from "../transcript/message";
import type { Session } from "../transcript/session";
import { recallFromReport } from "./model/recall";

/** Asking starts a project's plugins, so only sessions with a message within this time are asked about. */
const JUST_RAN_MS = 300_000;
/** The plugin reports this many of the latest prompts. */
const PLUGIN_KEEPS = 10;
const MAX_SESSIONS = 50;
const AFTER_FAILURE_MS = 30_000;

function saveReportedRecalls({ db }: JobContext, id: SessionId, reported: ReportedRecall[]): Promise<void> {
  const byId = new Map(reported.map((recall) => [recall.messageId, recall]));
  return editTransaction(db, async () => {
    const [session, messages] = await Promise.all([getSession(db, id), messagesById(db, id, [...byId.keys()])]);
    const recalls = messages.flatMap((message) => {
      const recall = byId.get(message.id);
      return session && recall ? recallFromReport(message, session, recall) : [];
    });
    await saveRecalls(db, recalls);
  });
}

/**
 * Returns a step that asks about sessions with prompts whose recall is unknown: once when a run begins, and once when
 * it ends.
 */
export function createRecallPoller(
  ctx: JobContext,
  engineAt: (url: string | undefined) => Promise<Engine | undefined>,
): () => Promise<number> {
  const { db } = ctx;
  let asked = new Map<SessionId, string>();

  /** Resolves with a key for the run's state that was asked about, or undefined if the engine cannot be asked. */
  async function ask({ id, engine: url, directory, busyOn }: Session): Promise<string | undefined> {
    const engine = await engineAt(url);
    if (!engine?.recalls) return undefined;
    const [latest] = await lastPrompts(db, id, 1);
    const runState = `${latest?.id} ${busyOn}`;
    if (asked.get(id) === runState) return runState;
    const prompts = (await lastPrompts(db, id, PLUGIN_KEEPS)).map((prompt) => prompt.id);
    if ((await recallsInto(db, id, prompts)).length < prompts.length)
      await saveReportedRecalls(ctx, id, await engine.recalls(id, directory));
    return runState;
  }

  return async () => {
    const since = ctx.now() - JUST_RAN_MS;
    const hasJustRun = ({ last, deletedAt, directory }: Session): boolean =>
      (last?.created ?? 0) > since && !deletedAt && directory !== "";
    const runStates = new Map<SessionId, string>();
    let next = NEVER;
    for (const session of await sessionsActiveAfter(db, since, MAX_SESSIONS, hasJustRun)) {
      try {
        runStates.set(session.id, (await ask(session)) ?? "");
      } catch (error) {
        if (!(error instanceof RequestFailure)) throw error;
        const message = `Could not ask the plugin what it recalled: ${error.message}`;
        if (!isFailureOfKind(error, "unreachable", "auth"))
          ctx.log({ code: "recall.unknown", sessionId: session.id, message });
        next = ctx.now() + AFTER_FAILURE_MS;
      }
    }
    asked = runStates;
    return next;
  };
}
