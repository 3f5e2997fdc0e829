// Says at once when the browser's storage fails, and tries it until it works again.

import { describe } from "../connection/failure";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { isStorageError } from "../store/database";
import { tryWriting } from "../store/open";
import type { Host } from "./host";

const TRY_EVERY_MS = 3000;

/** How Chromium fails every extension call while it quits. The error has no name or code of its own. */
const QUITTING = "The browser is shutting down.";

/** The error's type, and its places in the built script. Safe in a bug report, unlike its message. */
const placeOf = (error: unknown): string | undefined =>
  error instanceof Error
    ? [error.name, ...(error.stack?.match(/\bbackground\.js:\d+:\d+/g)?.slice(0, 3) ?? [])].join(" ")
    : undefined;

export interface StorageWatch {
  /** Why it fails, while it does. */
  problem(): string | undefined;
  /** Takes any error that a loop has met. */
  report: (error: unknown) => void;
  step: () => Promise<number>;
}

export interface StorageHooks {
  onChange: () => void;
  onBack: () => Promise<void>;
}

export function createStorageWatch(ctx: Context, host: Host, { onChange, onBack }: StorageHooks): StorageWatch {
  let problem: string | undefined;
  let failedAt = 0;
  // An earlier background may have left the warning up.
  let isInDoubt = true;

  function report(error: unknown): void {
    if (describe(error) === QUITTING) return;
    if (!isStorageError(error))
      ctx.log({ code: "internal.error", message: describe(error), details: { where: placeOf(error) } });
    if (!isStorageError(error) || problem) return;
    [problem, failedAt] = [describe(error), ctx.elapsed()];
    host.showStorageProblem(problem);
    onChange();
    ctx.log({ code: "storage.failed", message: `Cannot write to the browser's storage: ${problem}` });
  }

  async function step(): Promise<number> {
    if (!problem && !isInDoubt) return NEVER;
    if (problem && ctx.elapsed() < failedAt + TRY_EVERY_MS) return ctx.now() + failedAt + TRY_EVERY_MS - ctx.elapsed();
    const hadFailed = problem !== undefined;
    for (const db of new Set([host.db, host.relaxedDb])) await tryWriting(db, hadFailed ? 65_000 : 0);
    if (problem && !hadFailed) return 0;
    [problem, isInDoubt] = [undefined, false];
    host.showStorageProblem(null);
    onChange();
    if (!hadFailed) return NEVER;
    ctx.log({ code: "storage.recovered", message: "Storage works again; catching up" });
    await onBack();
    return NEVER;
  }

  return { problem: () => problem, report, step };
}
