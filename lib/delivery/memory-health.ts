import { backoff } from "../connection/backoff";
import { afterFailure, afterSuccess, type MemoryProblem } from "../connection/health";
import { diagnose } from "../loops/diagnose";
import { NEVER } from "../loops/loop";
import type { Connection } from "../settings/settings";
import { changeMemoryStatus, readConfig, readMemoryStatus } from "../store/meta";
import type { DeliveryContext } from "./context";

/** Receipts belong to one address and one user. */
export const destinationOf = (url: string, user: string): string => `${url} as ${user}`;

async function noteProblem(
  ctx: DeliveryContext,
  connection: Connection,
  problem: MemoryProblem,
  detail: string,
): Promise<void> {
  const { retryMs, retryMaxMs, catchUpMs } = (await readConfig(ctx.db)).settings.delays;
  const [before, after] = await changeMemoryStatus(ctx.db, connection.destination, (status) => ({
    ...afterFailure(status, problem, detail),
    checkAt: ctx.now() + backoff(status.failures + 1, retryMs, Math.min(retryMaxMs, catchUpMs), ctx.random()),
  }));
  if (after?.state === "down" && after.problem !== before?.problem)
    ctx.log({ code: `memory.${problem}`, message: detail });
}

export async function noteMemoryFailure(ctx: DeliveryContext, connection: Connection, error: unknown): Promise<void> {
  const { problem, detail } = await diagnose(ctx, connection.url, error);
  await noteProblem(ctx, connection, problem, detail);
}

/** Asks the server who we are, if that is due. `onBack` is called when it has just become usable. */
export async function checkMemory(ctx: DeliveryContext, onBack: () => Promise<void>): Promise<number> {
  const [{ connection, settings }, { checkAt }] = await Promise.all([readConfig(ctx.db), readMemoryStatus(ctx.db)]);
  if (!connection) return NEVER;
  if (checkAt > ctx.now()) return checkAt;
  try {
    const { version, user } = await (await ctx.destination(connection)).identify();
    if (destinationOf(connection.url, user) !== connection.destination) {
      await noteProblem(ctx, connection, "other-user", `${connection.url} now takes us for another user, ${user}`);
      return 0;
    }
    const [before] = await changeMemoryStatus(ctx.db, connection.destination, (status) => ({
      ...afterSuccess(status, version),
      checkAt: ctx.now() + settings.delays.catchUpMs,
    }));
    if (before && before.state !== "ok") {
      ctx.log({ code: "memory.connected", message: `Connected to OpenViking ${version} at ${connection.destination}` });
      await onBack();
    }
  } catch (error) {
    await noteMemoryFailure(ctx, connection, error);
  }
  return 0;
}
