// Records the origin of each memory change: the commit whose extraction made it, and the turns in that commit.

import { RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Commit } from "../delivery/model/commit";
import type { Destination, Extraction } from "../destinations/destination";
import { NEVER } from "../jobs/loop";
import { messagesOf } from "../store/core/message-ranges";
import { readConfig, readMemoryStatus } from "../store/core/meta";
import { noteOriginsRecorded, untracedCommits } from "../store/delivery/commits";
import { changeMemorySync, saveChanges } from "../store/memories/memories";
import { hash64 } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/message";
import { beginsTurn } from "../transcript/message";
import { keepCorrections } from "./keep-corrections";
import type { MemoryChangeRow, MemoryOrigin } from "./model/memory";

const COMMITS_AT_ONCE = 200;

/** A commit lists the messages that Keptlog wrote. Receipts add the messages that a plugin's rows proved. */
function turnsIn(
  { destination, memory, archive, messageIds }: Commit,
  messages: readonly Message[],
): MemoryOrigin["turns"] {
  const named = new Set(messageIds);
  const turns: MemoryOrigin["turns"] = [];
  let prompts = 0;
  for (const message of messages) {
    const { id, receipts } = message;
    if (beginsTurn(message)) prompts++;
    const receipt = receipts[destination];
    const isInCommit = named.has(id) || (receipt?.memoryId === memory.id && receipt.archive === archive);
    const number = Math.max(1, prompts);
    if (isInCommit && turns.at(-1)?.number !== number) turns.push({ number, messageId: id });
  }
  return turns;
}

/** Format 1 stored neither the time of an extraction nor the text that it replaced, so the server is asked again. */
async function completeExtraction(server: Destination, { extraction, memory, archive }: Commit): Promise<Extraction> {
  if (extraction.state !== "done" || extraction.at) return extraction;
  const again = await server.extraction(memory, archive).catch((error: unknown) => {
    if (error instanceof RequestFailure && error.status !== undefined && error.kind !== "auth") return undefined;
    throw error;
  });
  const changed = (of: typeof extraction): string => of.memories.map(({ uri }) => uri).join();
  return again?.state === "done" && changed(again) === changed(extraction) ? again : extraction;
}

function changesOf(commit: Commit, extraction: Extraction, turns: MemoryOrigin["turns"]): MemoryChangeRow[] {
  if (extraction.state !== "done") return [];
  const { destination, sessionId, memory, archive } = commit;
  return extraction.memories.map((change) => ({
    ...change,
    destination,
    id: `${memory.id}/${archive} ${extraction.at ?? ""} ${hash64(change.text)}`,
    at: extraction.at ?? commit.at,
    origin: { sessionId, memoryId: memory.id, archive, turns },
  }));
}

/** Idempotent. All commits must belong to one destination. */
export async function recordOrigins(ctx: DeliveryContext, server: Destination, commits: Commit[]): Promise<void> {
  const { db } = ctx;
  let last: { id: SessionId; messages: Message[] } | undefined;
  for (const commit of commits) {
    const id = commit.sessionId;
    if (last?.id !== id) last = { id, messages: await messagesOf(db, id) };
    const changes = changesOf(commit, await completeExtraction(server, commit), turnsIn(commit, last.messages));
    await saveChanges(db, changes);
    await keepCorrections(ctx, commit, changes);
    await changeMemorySync(db, commit.destination, { stale: true });
    await noteOriginsRecorded(db, commit);
  }
}

export async function recordOriginsStep(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const commits = await untracedCommits(db, connection.destination, COMMITS_AT_ONCE);
  if (commits.length === 0) return NEVER;
  try {
    await ctx.keepAwake(async () => recordOrigins(ctx, await ctx.destination(connection), commits));
    return 0;
  } catch (error) {
    // The health check reports the failure.
    if (error instanceof RequestFailure) return ctx.now() + settings.delays.retryMaxMs;
    throw error;
  }
}
