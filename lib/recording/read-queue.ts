// Reads the sessions that are marked unread, and those that other jobs request.

import { backoff } from "../connection/backoff";
import { errorMessage, isFailureOfKind, isStorageError, RequestFailure } from "../connection/failure";
import { FAILURES_BEFORE_DOWN } from "../connection/health";
import { NEVER } from "../jobs/loop";
import { readConfig } from "../store/core/meta";
import { getSession, latestUnread } from "../store/core/sessions";
import { editSessions } from "../store/edit/edit";
import { enginesUp } from "../store/recording/engines";
import type { SessionId } from "../transcript/ids";
import { MAX_REASON_LENGTH } from "../transcript/run-state";
import type { Session } from "../transcript/session";
import { engineAt, type RecordingContext } from "./context";
import { DEPTH, readSession } from "./read-session";

export interface ReadQueue {
  /** Requests are kept only in memory. After a restart, the requester asks again. */
  request(id: SessionId, depth: number): void;
  /**
   * Reads one session. Concurrent steps read from different projects, because a project that hangs blocks all of its
   * sessions.
   */
  step(): Promise<number>;
}

export function createReadQueue(ctx: RecordingContext): ReadQueue {
  const { db } = ctx;
  const requested = new Map<SessionId, number>();
  const reading = new Set<string>();
  const projectKey = (session: Session): string => session.directory || session.id;

  async function noteFailure(id: SessionId, error: unknown): Promise<void> {
    const { retryMs, retryMaxMs } = (await readConfig(db)).settings.delays;
    const isUnreachable = isFailureOfKind(error, "unreachable");
    const text = errorMessage(error).slice(0, MAX_REASON_LENGTH);
    if (error instanceof RequestFailure && !isUnreachable)
      ctx.log({ code: "read.failed", sessionId: id, message: `Could not read the session: ${errorMessage(error)}` });
    await editSessions(db, [id], ctx.now(), (session, { now }) => {
      const { failures: before = 0, cause } = session.readRetry ?? {};
      const failures = before + 1;
      // An engine that has stopped is soon marked as down, and is then not asked again. So repeated failures point to
      // the session.
      const isSessionSpecific = isUnreachable ? failures > FAILURES_BEFORE_DOWN : !isStorageError(error);
      session.readRetry = {
        failures,
        at: now + backoff(failures, 2 * retryMs, 10 * retryMaxMs, ctx.random()),
        cause: isSessionSpecific ? { text, since: cause?.since ?? now } : cause,
      };
    });
    if (!(error instanceof RequestFailure)) throw error;
  }

  async function read({ id, engine: url }: Session): Promise<void> {
    const depth = requested.get(id) ?? DEPTH.tail;
    requested.delete(id);
    try {
      const engine = await engineAt(ctx, url);
      if (!engine) throw new RequestFailure("unreachable", `${url} is no longer in the settings`);
      await readSession(ctx, engine, id, depth);
    } catch (error) {
      requested.set(id, Math.max(depth, requested.get(id) ?? 0));
      await noteFailure(id, error);
    }
  }

  async function step(): Promise<number> {
    const up = await enginesUp(db);
    if (up.size === 0) return NEVER;
    let next = NEVER;
    const isDue = (session: Session | undefined): session is Session => {
      if (!session?.engine || !up.has(session.engine) || reading.has(projectKey(session))) return false;
      const at = session.readRetry?.at ?? 0;
      if (at > ctx.now()) next = Math.min(next, at);
      return at <= ctx.now();
    };
    let session: Session | undefined;
    for (const id of requested.keys()) {
      const candidate = await getSession(db, id);
      if (!candidate) requested.delete(id);
      session = isDue(candidate) ? candidate : undefined;
      if (session) break;
    }
    session ??= await latestUnread(db, isDue);
    if (!session) return next;
    const picked = session;
    if (reading.has(projectKey(picked))) return 0;
    reading.add(projectKey(picked));
    try {
      await ctx.keepAwake(() => read(picked));
    } finally {
      reading.delete(projectKey(picked));
    }
    return 0;
  }

  return { step, request: (id, depth) => void requested.set(id, Math.max(depth, requested.get(id) ?? 0)) };
}
