// Reads the sessions that are marked unread, and those that others ask for.

import { backoff } from "../connection/backoff";
import { describe, failedAs, RequestFailure } from "../connection/failure";
import { FAILURES_BEFORE_DOWN } from "../connection/health";
import { NEVER } from "../loops/loop";
import { isStorageError } from "../store/database";
import { editSessions } from "../store/edit";
import { enginesUp } from "../store/engines";
import { readConfig } from "../store/meta";
import { getSession, latestUnread } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import { KEPT } from "../transcript/run";
import { engineAt, type RecordingContext } from "./context";
import { DEPTH, readSession } from "./read-session";

export interface ReadQueue {
  /** A request is forgotten with the background: whoever asked will ask again. */
  request(id: SessionId, depth: number): void;
  /** Reads one session. Several steps can run at once, each in another project, since projects hang as a whole. */
  step(): Promise<number>;
}

export function createReadQueue(ctx: RecordingContext, onRead: () => void): ReadQueue {
  const { db } = ctx;
  const requested = new Map<SessionId, number>();
  const reading = new Set<string>();
  const lane = (session: Session): string => session.directory || session.id;

  async function noteFailure(id: SessionId, error: unknown): Promise<void> {
    const { retryMs, retryMaxMs } = (await readConfig(db)).settings.delays;
    const isCutOff = failedAs(error, "unreachable");
    const text = describe(error).slice(0, KEPT);
    if (error instanceof RequestFailure && !isCutOff)
      ctx.log({ code: "read.failed", sessionId: id, message: `Could not read the session: ${describe(error)}` });
    await editSessions(db, [id], ctx.now(), (session, { now }) => {
      const { failures: before = 0, cause } = session.readRetry ?? {};
      const failures = before + 1;
      // An engine that has gone is soon known to be down, and is then not asked again.
      const isOwnTrouble = isCutOff ? failures > FAILURES_BEFORE_DOWN : !isStorageError(error);
      session.readRetry = {
        failures,
        at: now + backoff(failures, 2 * retryMs, 10 * retryMaxMs, ctx.random()),
        cause: isOwnTrouble ? { text, since: cause?.since ?? now } : cause,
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
    let next = NEVER;
    const isDue = (session: Session | undefined): session is Session => {
      if (!session?.engine || !up.has(session.engine) || reading.has(lane(session))) return false;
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
    if (reading.has(lane(picked))) return 0;
    reading.add(lane(picked));
    try {
      await ctx.awake(() => read(picked));
    } finally {
      reading.delete(lane(picked));
    }
    onRead();
    return 0;
  }

  return { step, request: (id, depth) => void requested.set(id, Math.max(depth, requested.get(id) ?? 0)) };
}
