// Reads the sessions that are marked unread, and those that others ask for.
import { backoff } from "../connection/backoff";
import { describe, RequestFailure } from "../connection/failure";
import { NEVER } from "../loops/loop";
import { editSessions } from "../store/edit";
import { enginesUp } from "../store/engines";
import { readConfig } from "../store/meta";
import { getSession, latestUnread } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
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
    if (error instanceof RequestFailure && error.kind !== "unreachable") {
      ctx.log({ code: "read.failed", sessionId: id, message: `Could not read the session: ${describe(error)}` });
    }
    await editSessions(db, [id], ctx.now(), (session) => {
      const failures = (session.readRetry?.failures ?? 0) + 1;
      session.readRetry = { failures, at: ctx.now() + backoff(failures, 2 * retryMs, 10 * retryMaxMs, ctx.random()) };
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
