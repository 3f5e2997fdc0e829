import { interpret } from "../../lib/sources/registry";
import type { Database } from "../../lib/store/core/database";
import { storedMessages } from "../../lib/store/core/messages";
import { getSession } from "../../lib/store/core/sessions";
import type { SessionId } from "../../lib/transcript/ids";
import { usageOf } from "../../lib/usage/figures";

/**
 * The estimated cost of these answers, as the ledger counts it. It needs their bodies, because a row has only the last
 * step's tokens.
 */
export async function readEstimate(db: Database, id: SessionId, answerIds: string[]): Promise<number> {
  const [session, answers] = await Promise.all([getSession(db, id), storedMessages(db, id, answerIds)]);
  return answers.reduce((sum, answer) => sum + usageOf(interpret(answer, session)).estimate, 0);
}
