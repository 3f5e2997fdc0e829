// Reports at once when the browser's storage fails, and tests it until it works again.

import { errorMessage, isStorageError } from "../connection/failure";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { tryWriting } from "../store/open";
import type { Host } from "./host";

const TRY_EVERY_MS = 3000;

/** The error with which Chromium rejects every extension call while it quits. It has no name or code to match on. */
const QUITTING = "The browser is shutting down.";

/** The error's type and its positions in the built script. Unlike its message, these are safe in a bug report. */
const errorLocation = (error: unknown): string | undefined =>
  error instanceof Error
    ? [error.name, ...(error.stack?.match(/\bbackground\.js:\d+:\d+/g)?.slice(0, 3) ?? [])].join(" ")
    : undefined;

export interface StorageWatch {
  /** The current storage error, if there is one. */
  problem(): string | undefined;
  /** Handles any error that a job throws. */
  report: (error: unknown) => void;
  step: () => Promise<number>;
}

export interface StorageHooks {
  onChange: () => void;
  onBack: () => Promise<void>;
}

export function createStorageWatch(ctx: JobContext, host: Host, { onChange, onBack }: StorageHooks): StorageWatch {
  let problem: string | undefined;
  let failedAt = 0;
  // An earlier background may have left the warning up.
  let needsFirstCheck = true;

  function report(error: unknown): void {
    if (errorMessage(error) === QUITTING) return;
    if (!isStorageError(error))
      ctx.log({ code: "internal.error", message: errorMessage(error), details: { where: errorLocation(error) } });
    if (!isStorageError(error) || problem) return;
    [problem, failedAt] = [errorMessage(error), ctx.elapsed()];
    host.showStorageProblem(problem);
    onChange();
    ctx.log({ code: "storage.failed", message: `Cannot write to the browser's storage: ${problem}` });
  }

  async function step(): Promise<number> {
    if (!problem && !needsFirstCheck) return NEVER;
    if (problem && ctx.elapsed() < failedAt + TRY_EVERY_MS) return ctx.now() + failedAt + TRY_EVERY_MS - ctx.elapsed();
    const hadFailed = problem !== undefined;
    for (const db of new Set([host.db, host.relaxedDb])) await tryWriting(db, hadFailed ? 65_000 : 0);
    if (problem && !hadFailed) return 0;
    [problem, needsFirstCheck] = [undefined, false];
    host.showStorageProblem(null);
    onChange();
    if (!hadFailed) return NEVER;
    ctx.log({ code: "storage.recovered", message: "Storage works again; catching up" });
    await onBack();
    return NEVER;
  }

  return { problem: () => problem, report, step };
}
