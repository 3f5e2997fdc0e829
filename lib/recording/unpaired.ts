// Probes agents' default addresses, so that the user can be told about a running agent that is not being recorded.

import type { UnpairedService } from "../connection/health";
import type { JobContext } from "../jobs/context";
import { serverKey } from "../settings/address";
import { type Engine, identifyEngine } from "../sources/http/engine";
import { SOURCES } from "../sources/registry";
import { changeMeta, readConfig } from "../store/core/meta";
import { isSameJson } from "../transcript/hash";

const LOOK_EVERY_MS = 10_000;

/** `connect` gives clients that send no password. */
export async function lookForUnpaired(ctx: JobContext, connect: (url: string) => Promise<Engine[]>): Promise<number> {
  const { settings } = await readConfig(ctx.db);
  const listed = new Set(settings.engines.map(({ url }) => serverKey(url)));
  const found: UnpairedService[] = [];
  for (const { format, server } of settings.noticeUnpaired ? SOURCES : []) {
    for (const url of server?.pairing?.services ?? []) {
      if (listed.has(serverKey(url))) continue;
      const answer = await identifyEngine((await connect(url)).filter((client) => client.format === format));
      if ("engine" in answer || answer.refusedBy) found.push({ url, format });
    }
  }
  await changeMeta(ctx.db, "unpaired", (before = []) => (isSameJson(before, found) ? undefined : found));
  return ctx.now() + LOOK_EVERY_MS;
}
