// A replacement or a repair has the server extract the same turns again, which writes back what the user has since
// corrected or forgotten. The user's word stands, so it is applied again.

import type { Commit } from "../alignment/commit";
import type { Change } from "../alignment/memory";
import { isByUser, isHeld, isRemoval } from "../alignment/memory";
import type { Step } from "../alignment/memory-history";
import { describe, RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import { isStorageError } from "../store/database";
import { changesFrom, getMemory, historyOfMemory } from "../store/memories";
import { readConfig } from "../store/meta";
import { digest } from "../transcript/digest";
import { correctMemory, forgetMemory } from "./change";
import { refreshMemories } from "./refresh";

/** What the user last did to a memory that an earlier extraction of the same turns had changed. */
interface Overruled {
  taught: Change;
  decision: Step;
}

async function overruledIn({ db }: DeliveryContext, commit: Commit, made: readonly Change[]): Promise<Overruled[]> {
  const { destination, sessionId, messageIds = [], at } = commit;
  const [held, own] = [new Set(messageIds), new Set(made.map(({ id }) => id))];
  const found: Overruled[] = [];
  for (const taught of await changesFrom(db, destination, sessionId)) {
    if (own.has(taught.id) || !taught.origin?.turns.some(({ messageId }) => held.has(messageId))) continue;
    const decision = (await historyOfMemory(db, destination, taught.uri)).findLast(isByUser);
    if (decision && decision.change !== "put back" && decision.at < at) found.push({ taught, decision });
  }
  return found;
}

/** `made` are the changes of the commit's extraction. A memory that has changed again since is left alone. */
export async function keepCorrections(ctx: DeliveryContext, commit: Commit, made: readonly Change[]): Promise<void> {
  const overruled = await overruledIn(ctx, commit, made);
  const { connection } = await readConfig(ctx.db);
  if (overruled.length === 0 || connection?.destination !== commit.destination) return;
  await refreshMemories(ctx, connection);
  for (const { uri, text, before, change } of made.filter((one) => !isRemoval(one))) {
    const isOldText = ({ taught }: Overruled): boolean => taught.text.trim() === text.trim();
    const corrected = overruled.find(({ taught, decision }) => taught.uri === uri && decision.change === "corrected");
    const memory = await getMemory(ctx.db, commit.destination, uri);
    if (!memory || !isHeld(memory) || memory.text.trim() !== text.trim()) continue;
    const restored = change === "updated" ? (before ?? corrected?.decision.text) : undefined;
    if (!corrected && !overruled.some(isOldText)) continue;
    const seen = digest(memory.text);
    try {
      // Extraction chooses addresses anew, so the old text may also have come back as a memory of its own.
      if (restored) await correctMemory(ctx, connection, uri, seen, restored);
      else await forgetMemory(ctx, connection, uri, seen);
    } catch (error) {
      if (error instanceof RequestFailure || isStorageError(error)) throw error;
      const message = `Sending this session again changed a memory that you had corrected, and that could not be undone. ${describe(error)}`;
      ctx.log({ code: "memories.kept", sessionId: commit.sessionId, message, details: { uri }, fold: uri });
    }
  }
}
