import { backoff } from "../connection/backoff";
import { RequestFailure } from "../connection/failure";
import { afterFailure, afterSuccess, type MemoryProblem } from "../connection/health";
import type { Destination } from "../destinations/destination";
import { diagnose } from "../jobs/diagnose";
import { NEVER } from "../jobs/loop";
import { describeConnection, userOf } from "../settings/connections";
import type { Connection } from "../settings/settings";
import { changeConfig, changeMemoryStatus, readConfig, readMemoryStatus } from "../store/core/meta";
import { retryNow } from "../store/delivery/outbox";
import { editTransaction } from "../store/edit/edit";
import { isSameJson } from "../transcript/hash";
import { listNewWithdrawals } from "./apply-withdrawals";
import { startVerifyAll } from "./auditor";
import type { DeliveryContext } from "./context";
import { type Lease, newLease, readLease } from "./model/lease";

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

/** Creates the lease file if the server has none. Undefined if a request fails, which delivery then reports. */
async function readOrCreateLease(ctx: DeliveryContext, { leaseFile }: Destination): Promise<Lease | undefined> {
  try {
    const text = await leaseFile.read();
    const [existing, fresh] = [readLease(text), newLease(ctx.random)];
    return existing ?? ((await leaseFile.swap(text, JSON.stringify(fresh))) ? fresh : undefined);
  } catch (error) {
    if (error instanceof RequestFailure) return undefined;
    throw error;
  }
}

/** A different id at the same address may mean another server, or an emptied one, so every session is verified. */
async function noteServerId(ctx: DeliveryContext, connection: Connection, serverId: string): Promise<boolean> {
  const { db } = ctx;
  if (serverId === connection.serverId) return false;
  await editTransaction(db, async () => {
    if (!isSameJson((await readConfig(db)).connection, connection)) return;
    await changeConfig(db, (config) => ({ ...config, connection: { ...connection, serverId } }));
    if (connection.serverId) await startVerifyAll(ctx, false);
  });
  if (connection.serverId)
    ctx.log({
      code: "memory.replaced",
      message: `${connection.url} is not the server that it was; verifying all sessions`,
    });
  return true;
}

/**
 * Checks the server's health and our identity there, if a check is due. */
export async function checkMemoryHealth(ctx: DeliveryContext): Promise<number> {
  const [{ connection, settings }, { checkAt }] = await Promise.all([readConfig(ctx.db), readMemoryStatus(ctx.db)]);
  if (!connection) return NEVER;
  if (checkAt > ctx.now()) return checkAt;
  try {
    const server = await ctx.destination(connection);
    const { version, user } = await server.identify();
    if (user !== userOf(connection)) {
      await noteProblem(ctx, connection, "other-user", `${connection.url} now takes us for another user, ${user}`);
      return 0;
    }
    const lease = await readOrCreateLease(ctx, server);
    const isNew = lease !== undefined && (await noteServerId(ctx, connection, lease.id));
    const hasWithdrawals = await listNewWithdrawals(ctx, connection.destination, lease?.withdrawn);
    const [before] = await changeMemoryStatus(ctx.db, connection.destination, (status) => ({
      ...afterSuccess(status, version),
      checkAt: ctx.now() + settings.delays.catchUpMs,
    }));
    const isBack = before && before.state !== "ok";
    if (isBack)
      ctx.log({
        code: "memory.connected",
        message: `Connected to OpenViking ${version} at ${describeConnection(connection)}`,
      });
    if (isBack || isNew || hasWithdrawals) await retryNow(ctx.db);
  } catch (error) {
    await noteMemoryFailure(ctx, connection, error);
  }
  return 0;
}
