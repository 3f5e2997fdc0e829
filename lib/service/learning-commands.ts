// Changing what the server has learnt, and taking sessions back from it.

import { connected, type DeliveryContext } from "../delivery/context";
import { correctMemory, forgetMemory, putBackMemory } from "../memories/change";
import { refreshMemories } from "../memories/refresh";
import { checkRemovalSoon } from "../memories/removal-check";
import { offerMemories, review } from "../memories/review";
import { cancelWithdrawal, startWithdrawals } from "../memories/withdrawals";
import { lastConnection } from "../settings/settings";
import { discardCopies } from "../store/copies";
import { amendMemory } from "../store/memories";
import { readConfig } from "../store/meta";
import type { LearningCommands } from "./commands";

export function learningCommands(ctx: DeliveryContext): LearningCommands {
  const { db } = ctx;

  const refresh = async (): Promise<void> => refreshMemories(ctx, await connected(ctx));

  const checkAgain = (): Promise<void> => checkRemovalSoon(ctx);
  return {
    refreshMemories: refresh,
    correctMemory: async (uri, seen, text) =>
      correctMemory(ctx, await connected(ctx), uri, seen, text).finally(checkAgain),
    undoMemoryChange: async (uri, seen, text) => correctMemory(ctx, await connected(ctx), uri, seen, text, true),
    forgetMemory: async (uri, seen) => forgetMemory(ctx, await connected(ctx), uri, seen).finally(checkAgain),
    putBackMemory: async (uri) => putBackMemory(ctx, await connected(ctx), uri),
    async keepMemory(uri) {
      const { destination = "" } = lastConnection(await readConfig(db)) ?? {};
      await amendMemory(db, { destination, uri }, { returned: undefined });
    },
    reviewWithdrawal: async (id, kind) => review(ctx, await connected(ctx), id, kind),
    async offerMemories(sessions) {
      await refresh();
      return offerMemories(ctx, (await connected(ctx)).destination, sessions);
    },
    withdraw: (kind, consents) => startWithdrawals(ctx, kind, consents),
    cancelWithdrawal: (id) => cancelWithdrawal(ctx, id),
    checkRemoval: (id) => checkRemovalSoon(ctx, id),
    discardCopies: (id) => discardCopies(db, id, ctx.now()),
  };
}
