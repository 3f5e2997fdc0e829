// After a replacement or a repair, the server extracts the same turns again, and rewrites memories that the user had
// corrected or forgotten. This file applies the user's changes again.

import { errorMessage, isStorageError, RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Commit } from "../delivery/model/commit";
import { readConfig } from "../store/core/meta";
import { changesFrom, getMemory, historyOfMemory } from "../store/memories/memories";
import { hash64 } from "../transcript/hash";
import { correctMemory, forgetMemory } from "./change";
import type { HistoryStep } from "./model/history";
import type { MemoryChangeRow } from "./model/memory";
import { isByUser, isOnServer, isRemoval } from "./model/memory";
import { refreshMemories } from "./refresh";

/** A change that an earlier extraction of the same turns made, and what the user last did to that memory. */
interface UserDecision {
  extracted: MemoryChangeRow;
  decision: HistoryStep;
}

async function userDecisionsFor(
  { db }: DeliveryContext,
  commit: Commit,
  made: readonly MemoryChangeRow[],
): Promise<UserDecision[]> {
  const { destination, sessionId, messageIds, at } = commit;
  const [committedIds, own] = [new Set(messageIds), new Set(made.map(({ id }) => id))];
  const found: UserDecision[] = [];
  for (const extracted of await changesFrom(db, destination, sessionId)) {
    if (own.has(extracted.id) || !extracted.origin?.turns.some(({ messageId }) => committedIds.has(messageId)))
      continue;
    const decision = (await historyOfMemory(db, destination, extracted.uri)).findLast(isByUser);
    if (decision && decision.change !== "put back" && decision.at < at) found.push({ extracted, decision });
  }
  return found;
}

/** `made` are the changes from the commit's extraction. A memory that has changed again since then is left alone. */
export async function keepCorrections(
  ctx: DeliveryContext,
  commit: Commit,
  made: readonly MemoryChangeRow[],
): Promise<void> {
  const decisions = await userDecisionsFor(ctx, commit, made);
  const { connection } = await readConfig(ctx.db);
  if (decisions.length === 0 || connection?.destination !== commit.destination) return;
  await refreshMemories(ctx, connection);
  for (const { uri, text, before, change } of made.filter((one) => !isRemoval(one))) {
    const isOldText = ({ extracted }: UserDecision): boolean => extracted.text.trim() === text.trim();
    const corrected = decisions.find(
      ({ extracted, decision }) => extracted.uri === uri && decision.change === "corrected",
    );
    const memory = await getMemory(ctx.db, commit.destination, uri);
    if (!memory || !isOnServer(memory) || memory.text.trim() !== text.trim()) continue;
    const restored = change === "updated" ? (before ?? corrected?.decision.text) : undefined;
    if (!corrected && !decisions.some(isOldText)) continue;
    const seen = hash64(memory.text);
    try {
      // Extraction may choose a new URI, so the old text can also come back as a separate memory.
      if (restored) await correctMemory(ctx, connection, uri, seen, restored);
      else await forgetMemory(ctx, connection, uri, seen);
    } catch (error) {
      if (error instanceof RequestFailure || isStorageError(error)) throw error;
      const message = `Sending this session again changed a memory that you had corrected, and that could not be undone. ${errorMessage(error)}`;
      ctx.log({ code: "memories.kept", sessionId: commit.sessionId, message, details: { uri } });
    }
  }
}
