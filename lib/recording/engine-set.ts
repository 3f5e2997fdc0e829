// Runs a listener, a recorder and a catch-up for each engine in the settings.

import type { StartJob } from "../jobs/scheduler";
import { readConfig } from "../store/core/meta";
import { keepOnlyEngines } from "../store/recording/engines";
import { recordStreamBreak } from "../store/recording/record-engine";
import { createCatchUp } from "./catch-up";
import type { RecordingContext } from "./context";
import { createListener } from "./listen";
import type { ReadQueue } from "./read-queue";
import { createRecorder } from "./recorder";

/** Short enough to keep text unwritten for under 100 ms, and long enough to write a burst as one batch. */
const BATCH_MS = 25;
/** The engine reports "connected" slightly before its subscription is active. */
const SUBSCRIBE_MS = 250;

export interface EngineHooks {
  start: StartJob;
  readQueue: Pick<ReadQueue, "request">;
  report: (error: unknown) => void;
}

export interface EngineSet {
  /**
   * Starts and stops engines to match the settings. `restart` reconnects the others too, which a new password requires.
   */
  update(restart: boolean): Promise<void>;
  /** Retries the engines that are down, without waiting for their backoff. */
  reconnectNow: () => void;
}

export function createEngineSet(ctx: RecordingContext, hooks: EngineHooks, signal: AbortSignal): EngineSet {
  const running = new Map<string, { connect: () => void; stop: () => Promise<void> }>();

  function start(url: string): void {
    const stopped = new AbortController();
    const until = AbortSignal.any([signal, stopped.signal]);
    const recorder = createRecorder(ctx, url);
    // The previous background may have been killed in the middle of an answer.
    recorder.addBreak();
    let writing = Promise.resolve(0);
    const write = hooks.start({ step: () => (writing = recorder.write()), spacingMs: BATCH_MS, until });
    const catchUp = hooks.start({ step: createCatchUp(ctx, url, hooks.readQueue), spacingMs: 2 * SUBSCRIBE_MS, until });
    const onMissed = (): void => void setTimeout(catchUp, SUBSCRIBE_MS);
    const listen = createListener(ctx, url, recorder, { onQueued: write, onMissed, onError: hooks.report }, until);
    const connect = hooks.start({ step: listen, until });
    running.set(url, {
      connect,
      async stop() {
        stopped.abort();
        await writing.catch(() => {});
        await recorder.write();
        await recordStreamBreak(ctx.db, url, ctx.now());
      },
    });
  }

  return {
    async update(restart) {
      const urls = (await readConfig(ctx.db)).settings.engines.map((engine) => engine.url);
      const leaving = [...running].filter(([url]) => restart || !urls.includes(url));
      for (const [url] of leaving) running.delete(url);
      for (const [, engine] of leaving) await engine.stop().catch(hooks.report);
      await keepOnlyEngines(ctx.db, urls);
      for (const url of urls) if (!running.has(url)) start(url);
    },
    reconnectNow() {
      for (const { connect } of running.values()) connect();
    },
  };
}
