// The commands that change the server's memories, and that withdraw sessions from it.

import { type DeliveryContext, requireConnection } from "../delivery/context";
import { correctMemory, forgetMemory, putBackMemory } from "../memories/change";
import { refreshMemories } from "../memories/refresh";
import { checkRemovalSoon } from "../memories/removal-check";
import { findRelatedMemories, reviewWithdrawal } from "../memories/review";
import { cancelWithdrawal, startWithdrawals } from "../memories/withdrawals";
import { lastConnection } from "../settings/settings";
import { discardSavedFiles } from "../store/copies";
import { amendMemory } from "../store/memories";
import { readConfig } from "../store/meta";
import type { MemoryEditCommands } from "./commands";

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
