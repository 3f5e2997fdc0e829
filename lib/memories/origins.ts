// Joins what each extraction changed with the turns that its commit held.

import type { Commit } from "../alignment/commit";
import type { Change, Origin } from "../alignment/memory";
import { RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Destination, Extraction } from "../destinations/destination";
import { NEVER } from "../loops/loop";
import { noteTraced, untracedCommits } from "../store/commits";
import { changeMirror, saveChanges } from "../store/memories";
import { messagesOf } from "../store/messages";
import { readConfig, readMemoryStatus } from "../store/meta";
import { digest } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import { beginsTurn, type Message } from "../transcript/records";
import { keepCorrections } from "./keep-corrections";

const COMMITS_AT_ONCE = 200;

/** A commit knows the messages that Keptlog wrote. Receipts tell of the plugin's rows, and of earlier releases' commits. */
function turnsIn({ destination, memory, archive, messageIds }: Commit, messages: readonly Message[]): Origin["turns"] {
  const named = new Set(messageIds);
  const turns: Origin["turns"] = [];
  let prompts = 0;
  for (const message of messages) {
    const { id, receipts } = message;
    if (beginsTurn(message)) prompts++;
    const receipt = receipts[destination];
    const isHeld = named.has(id) || (receipt?.memoryId === memory.id && receipt.archive === archive);
    const number = Math.max(1, prompts);
    if (isHeld && turns.at(-1)?.number !== number) turns.push({ number, messageId: id });
  }
  return turns;
}

/** An earlier release kept neither the time of an extraction nor what it replaced. The server may still know. */
async function inFull(server: Destination, { extraction, memory, archive }: Commit): Promise<Extraction> {
  if (extraction.state !== "done" || extraction.at) return extraction;
  const again = await server.extraction(memory, archive).catch((error: unknown) => {
    if (error instanceof RequestFailure && error.status !== undefined && error.kind !== "auth") return undefined;
    throw error;
  });
  const changed = (of: typeof extraction): string => of.memories.map(({ uri }) => uri).join();
  return again?.state === "done" && changed(again) === changed(extraction) ? again : extraction;
}

function changesOf(commit: Commit, extraction: Extraction, turns: Origin["turns"]): Change[] {
  if (extraction.state !== "done") return [];
  const { destination, sessionId, memory, archive } = commit;
  return extraction.memories.map((change) => ({
    ...change,
    destination,
    id: `${memory.id}/${archive} ${extraction.at ?? ""} ${digest(change.text)}`,
    at: extraction.at ?? commit.at,
    origin: { sessionId, memoryId: memory.id, archive, turns },
  }));
}

/** Safe to repeat. All must be of one destination. */
export async function trace(ctx: DeliveryContext, server: Destination, commits: Commit[]): Promise<void> {
  const { db } = ctx;
  let last: { id: SessionId; messages: Message[] } | undefined;
  for (const commit of commits) {
    const id = commit.sessionId;
    if (last?.id !== id) last = { id, messages: await messagesOf(db, id) };
    const changes = changesOf(commit, await inFull(server, commit), turnsIn(commit, last.messages));
    await saveChanges(db, changes);
    await keepCorrections(ctx, commit, changes);
    await changeMirror(db, commit.destination, { stale: true });
    await noteTraced(db, commit);
  }
}

export async function traceStep(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const commits = await untracedCommits(db, connection.destination, COMMITS_AT_ONCE);
  if (commits.length === 0) return NEVER;
  try {
    await ctx.awake(async () => trace(ctx, await ctx.destination(connection), commits));
    return 0;
  } catch (error) {
    // The check of the server's health reports it.
    if (error instanceof RequestFailure) return ctx.now() + settings.delays.retryMaxMs;
    throw error;
  }
}
