// Loads the review of sessions before they are taken back or replaced.
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import type { Database } from "../../lib/store/core/database";
import { sessionWithSubagents } from "../../lib/store/core/sessions";
import { countSavedFiles } from "../../lib/store/withdrawal/saved-files";
import type { SessionId } from "../../lib/transcript/ids";
import type { Withdrawal } from "../../lib/transcript/withdrawal";
import { useApp } from "../../lib/view/app";
import { useLive } from "../../lib/view/live";
import type { RelatedMemory, WithdrawalReview } from "../../lib/withdrawal/model/withdrawal";

export type Reviewing =
  | { state: "reading"; done: number; total: number }
  | { state: "failed"; error: string }
  | { state: "read"; reviews: WithdrawalReview[]; offered: RelatedMemory[] };

async function withSubagents(db: Database, ids: SessionId[]): Promise<SessionId[]> {
  return [...new Set((await Promise.all(ids.map((id) => sessionWithSubagents(db, id)))).flat())];
}

/**
 * A take-back includes subagents, and a replacement includes those that leaked a secret. Loading stops when the
 * component unmounts, and restarts when `round` changes.
 */
export function useReview(kind: Withdrawal["kind"], asked: SessionId[], round: number): Reviewing {
  const { db, commands } = useApp();
  const [reviewing, setReviewing] = useState<Reviewing>({ state: "reading", done: 0, total: asked.length });
  useEffect(() => {
    const left = new AbortController();
    async function read(): Promise<void> {
      const ids = await withSubagents(db, asked);
      const reviews: WithdrawalReview[] = [];
      for (const id of ids) {
        if (left.signal.aborted) return;
        setReviewing({ state: "reading", done: ids.indexOf(id), total: ids.length });
        const review = await commands.reviewWithdrawal(id, kind);
        if (kind === "take back" || asked.includes(id) || review.secrets.count > 0) reviews.push(review);
      }
      const offered = await commands.offerMemories(
        reviews.map(({ sessionId, secrets }) => ({ sessionId, holding: secrets.memories })),
      );
      if (!left.signal.aborted) setReviewing({ state: "read", reviews, offered });
    }
    read().catch(
      (error: unknown) => left.signal.aborted || setReviewing({ state: "failed", error: errorMessage(error) }),
    );
    return () => left.abort();
  }, [round]);
  return reviewing;
}

export const useSavedFileCount = (id: SessionId): number => useLive((db) => countSavedFiles(db, id), [id]) ?? 0;
