// Records which sessions a file-based agent is working on or waiting in, as the companion reports it.

import { COMPANION } from "../connection/companion-status";
import type { JobContext } from "../jobs/context";
import type { AgentRun } from "../sources/jsonl/companion-protocol";
import { fullMessages } from "../store/core/messages";
import { getSession, idsBusyOn } from "../store/core/sessions";
import { editSessions } from "../store/edit/edit";
import { noteActivity } from "../store/recording/runs";
import { callsIn } from "../transcript/blocks";
import { isSessionId, type SessionId } from "../transcript/ids";
import type { AgentRequest } from "../transcript/run-state";

/**
 * The agent only reports that it is waiting. What it is waiting for is taken from the tool call that has no result yet.
 */
async function pendingRequestIn({ db }: JobContext, id: SessionId, { waitingFor }: AgentRun): Promise<AgentRequest> {
  const messageId = (await getSession(db, id))?.lastAnswer?.id;
  const [answer] = await fullMessages(db, id, messageId ? [messageId] : []);
  const call = callsIn(answer?.blocks ?? []).find(({ outcome }) => outcome === "waiting");
  const question = call?.questions[0]?.question;
  return {
    requestId: `${id} ${call?.callId ?? messageId}`,
    about: question ? "question" : "permission",
    text: question ?? (call ? `${call.name} ${call.title}`.trim() : (waitingFor ?? "see its terminal")),
    messageId,
  };
}

export async function noteRuns(ctx: JobContext, runs: AgentRun[]): Promise<void> {
  const asks = new Map<SessionId, AgentRequest[]>();
  for (const run of runs) {
    const { sessionId: id, status } = run;
    if (isSessionId(id) && status === "waiting") asks.set(id, [await pendingRequestIn(ctx, id, run)]);
    else if (isSessionId(id) && status === "busy") asks.set(id, asks.get(id) ?? []);
  }
  const ids = [...asks.keys(), ...(await idsBusyOn(ctx.db, COMPANION))];
  if (ids.length === 0) return;
  const logs = await editSessions(ctx.db, ids, ctx.now(), (session, draft) => {
    const open = asks.get(session.id);
    noteActivity(draft, session, COMPANION, open && { asks: open }, draft.now);
  });
  ctx.log(logs);
}
