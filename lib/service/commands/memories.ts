// The commands that change the server's memories, and that withdraw sessions from it.

import { type DeliveryContext, requireConnection } from "../../delivery/context";
import { correctMemory, forgetMemory, putBackMemory } from "../../memories/change";
import { refreshMemories } from "../../memories/refresh";
import { lastConnection } from "../../settings/settings";
import { readConfig } from "../../store/core/meta";
import { amendMemory } from "../../store/memories/memories";
import { discardSavedFiles } from "../../store/withdrawal/saved-files";
import { checkRemovalSoon } from "../../withdrawal/removal-check";
import { findRelatedMemories, reviewWithdrawal } from "../../withdrawal/review";
import { cancelWithdrawal, startWithdrawals } from "../../withdrawal/runner";
import type { MemoryEditCommands } from "./types";

export function memoryEditCommands(ctx: DeliveryContext): MemoryEditCommands {
  const { db } = ctx;

  const refresh = async (): Promise<void> => refreshMemories(ctx, await requireConnection(ctx));

  const checkAgain = (): Promise<void> => checkRemovalSoon(ctx);
  return {
    refreshMemories: refresh,
    correctMemory: async (uri, seen, text) =>
      correctMemory(ctx, await requireConnection(ctx), uri, seen, text).finally(checkAgain),
    undoMemoryChange: async (uri, seen, text) =>
      correctMemory(ctx, await requireConnection(ctx), uri, seen, text, true),
    forgetMemory: async (uri, seen) => forgetMemory(ctx, await requireConnection(ctx), uri, seen).finally(checkAgain),
    putBackMemory: async (uri) => putBackMemory(ctx, await requireConnection(ctx), uri),
    async keepMemory(uri) {
      const { destination = "" } = lastConnection(await readConfig(db)) ?? {};
      await amendMemory(db, { destination, uri }, { returned: undefined });
    },
    reviewWithdrawal: async (id, kind) => reviewWithdrawal(ctx, await requireConnection(ctx), id, kind),
    async offerMemories(sessions) {
      await refresh();
      return findRelatedMemories(ctx, (await requireConnection(ctx)).destination, sessions);
    },
    withdraw: (kind, consents) => startWithdrawals(ctx, kind, consents),
    cancelWithdrawal: (id) => cancelWithdrawal(ctx, id),
    checkRemoval: (id) => checkRemovalSoon(ctx, id),
    discardCopies: (id) => discardSavedFiles(db, id, ctx.now()),
  };
}
