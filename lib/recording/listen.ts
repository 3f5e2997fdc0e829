// Listens to one engine's event stream, and tracks the engine's health.

import { backoff } from "../connection/backoff";
import { RequestFailure } from "../connection/failure";
import {
  afterFailure,
  afterSuccess,
  type EngineStatus,
  FAILURES_BEFORE_DOWN,
  type ServerProblem,
} from "../connection/health";
import { diagnose } from "../jobs/diagnose";
import { NEVER } from "../jobs/loop";
import { type Engine, type EngineEvent, FRAME_LIMIT, identifyEngine } from "../sources/http/engine";
import { sourceOf } from "../sources/registry";
import { untestedNote } from "../status/engines";
import { readConfig } from "../store/core/meta";
import { addGap, changeEngineStatus } from "../store/recording/engines";
import { recordEngineGone } from "../store/recording/record-engine";
import { readOverview } from "../store/status/overview";
import type { RecordingContext } from "./context";
import type { Recorder } from "./recorder";

/** Short, because connecting is cheap and text that streams while we wait may be lost. */
const MAX_RECONNECT_MS = 8000;
const STEADY_MS = 3000;
const MAX_UNKNOWN_TYPES = 100;

/** If another kind of engine now runs at this address, the old one's listing progress does not apply. */
const withFormat = (status: EngineStatus, format: string): EngineStatus =>
  (status.format ?? format) === format ? { ...status, format } : { ...status, format, listedThrough: undefined };

export interface ListenerHooks {
  onQueued: () => void;
  /** Called when events may have been missed, so that the caller catches up with the engine. */
  onMissed: () => void;
  onError: (error: unknown) => void;
}

/** Returns a step that listens until the stream ends, and resolves with the time to connect again. */
export function createListener(
  ctx: RecordingContext,
  url: string,
  recorder: Recorder,
  hooks: ListenerHooks,
  ended: AbortSignal,
): () => Promise<number> {
  const { db } = ctx;
  let drops = 0;
  /** A problem that has not been logged yet, and how many times in a row it has occurred. */
  let unreported: { problem: ServerProblem; times: number } | undefined;
  let unknown = new Map<string, number>();

  /** A storage error must not end the stream. */
  function update(change: (status: EngineStatus) => EngineStatus | Promise<EngineStatus>): Promise<void> {
    return changeEngineStatus(db, url, async (before) => {
      const status = await change(before);
      return ended.aborted ? undefined : status;
    }).catch(hooks.onError);
  }

  function noteConnected({ format }: Engine, version: string): Promise<void> {
    const to = ctx.now();
    unreported = undefined;
    return update(async (status) => {
      if (status.state !== "ok")
        ctx.log({ code: "engine.connected", message: `Listening to ${sourceOf(format).agent} ${version} at ${url}` });
      const untested = status.version !== version && untestedNote({ format, version });
      if (untested) ctx.log({ code: "engine.untested", message: untested });
      if (status.heardAt !== undefined) {
        await addGap(db, { engine: url, from: status.heardAt, to });
        const message = `Not listening to ${url} for ${Math.ceil((to - status.heardAt) / 1000)} s; catching up`;
        ctx.log({ code: "engine.gap", message, fold: message, details: { from: status.heardAt, to } });
      }
      return { ...afterSuccess(withFormat(status, format), version), heardAt: to };
    });
  }

  function noteHeard(heardAt: number): Promise<void> {
    const counted = unknown;
    unknown = new Map();
    return update((status) => {
      const all = new Map(Object.entries(status.unknownEvents));
      for (const [type, n] of counted) {
        if (!all.has(type) && all.size >= MAX_UNKNOWN_TYPES) continue;
        if (!all.has(type))
          ctx.log({ code: "stream.unknown-event", message: `Counting events of the unknown type ${type}` });
        all.set(type, (all.get(type) ?? 0) + n);
      }
      return { ...status, heardAt, unknownEvents: Object.fromEntries(all) };
    });
  }

  function handleEvent(event: EngineEvent): void {
    if ("sessionId" in event) recorder.add(event);
    else if (event.kind === "engine-error") ctx.log({ code: "engine.error", message: event.message });
    else if (event.kind === "unknown") {
      const type = event.type.slice(0, 100);
      if (unknown.has(type) || unknown.size < MAX_UNKNOWN_TYPES) unknown.set(type, (unknown.get(type) ?? 0) + 1);
    } else if (event.kind === "malformed" || event.kind === "too-large") {
      const reason = event.kind === "malformed" ? event.reason : `it is larger than ${FRAME_LIMIT / 2 ** 20} MiB`;
      ctx.log({ code: `stream.${event.kind}`, message: `Skipped a frame from ${url}: ${reason}` });
      recorder.addBreak();
      hooks.onMissed();
    }
  }

  function noteBreak(): void {
    recorder.addBreak();
    hooks.onQueued();
  }

  /** Resolves with how long the stream was open. */
  async function readStream(engine: Engine, version: string, silenceMs: number): Promise<number> {
    const silence = new AbortController();
    const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => silence.abort(), silenceMs);
    let watchdog = watch();
    let openedAt: number | undefined;
    let heardAt = 0;
    try {
      for await (const { events, bytes } of engine.events(AbortSignal.any([ended, silence.signal]))) {
        clearTimeout(watchdog);
        heardAt = ctx.now();
        if (openedAt === undefined) {
          openedAt = heardAt;
          void noteConnected(engine, version).then(hooks.onMissed);
        }
        for (const event of events) {
          if (event.kind === "heartbeat") void noteHeard(heardAt);
          else handleEvent(event);
        }
        hooks.onQueued();
        await recorder.waitForRoom(bytes);
        watchdog = watch();
      }
    } catch (error) {
      if (openedAt !== undefined) noteBreak();
      throw error;
    } finally {
      clearTimeout(watchdog);
    }
    if (openedAt === undefined) throw new RequestFailure("failed", `The event stream of ${url} gave nothing`);
    noteBreak();
    await noteHeard(heardAt);
    const how = silence.signal.aborted ? "went silent" : "ended";
    ctx.log({ code: "engine.disconnected", message: `The event stream of ${url} ${how}` });
    return ctx.now() - openedAt;
  }

  async function noteFailure(error: unknown, refusedBy?: string): Promise<void> {
    const { problem, detail } = await diagnose(ctx, url, error);
    let after: EngineStatus | undefined;
    await update((before) => {
      if (unreported?.problem === problem) unreported.times++;
      else unreported = before.state === "down" && before.problem === problem ? undefined : { problem, times: 1 };
      return (after = afterFailure(refusedBy ? withFormat(before, refusedBy) : before, problem, detail));
    });
    // Logging waits, because the other engines need time to respond and an engine that is starting fails briefly.
    const mayBeTransient = problem === "unreachable" || problem === "failing";
    if (!unreported || after?.state !== "down" || (mayBeTransient && unreported.times < FAILURES_BEFORE_DOWN)) return;
    unreported = undefined;
    await recordEngineGone(db, url, ctx.now());
    if (!(await readOverview(db)).unused.some((status) => status.url === url))
      ctx.log({ code: `engine.${problem}`, message: detail });
  }

  return async () => {
    const [clients, { settings }] = await Promise.all([ctx.clientsOf(url), readConfig(db)]);
    if (clients.length === 0) return NEVER;
    try {
      const found = await identifyEngine(clients);
      if ("engine" in found) {
        if ((await ctx.keepAwake(() => readStream(found.engine, found.version, settings.delays.silenceMs))) > STEADY_MS)
          drops = 0;
      } else if (!ended.aborted) await noteFailure(found.failure, found.refusedBy);
    } catch (error) {
      if (!ended.aborted) await noteFailure(error);
    }
    const { retryMs, retryMaxMs } = settings.delays;
    return ctx.now() + backoff(++drops, retryMs / 4, Math.min(retryMaxMs, MAX_RECONNECT_MS), ctx.random());
  };
}
