import { interpret } from "../../lib/sources/registry";
import type { Database } from "../../lib/store/core/database";
import { storedMessages } from "../../lib/store/core/messages";
import { readConfig } from "../../lib/store/core/meta";
import { getSession } from "../../lib/store/core/sessions";
import type { SessionId } from "../../lib/transcript/ids";
import { usageByModel } from "../../lib/usage/answer-usage";
import { sumUsage, type Usage } from "../../lib/usage/ledger";
import { createEstimator } from "../../lib/usage/prices";

/** The usage of these messages, as the ledger counts it. It needs their bodies, which list all of their requests. */
export async function readMessageUsage(db: Database, id: SessionId, messageIds: string[]): Promise<Usage> {
  const [{ settings }, session, messages] = await Promise.all([
    readConfig(db),
    getSession(db, id),
    storedMessages(db, id, messageIds),
  ]);
  const estimate = createEstimator(settings.prices);
  const parts = messages.flatMap((stored) => usageByModel(interpret(stored, session), estimate));
  return sumUsage(parts.map(([, usage]) => usage));
}
