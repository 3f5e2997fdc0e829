import { interpret } from "../sources/registry";
import type { Database } from "../store/core/database";
import { storedMessages } from "../store/core/messages";
import { getSession } from "../store/core/sessions";
import type { SessionId } from "../transcript/ids";
import { usageOf } from "../usage/figures";

/**
 * The estimated cost of these answers, as the ledger counts it. It needs their bodies, because a row has only the last
 * step's tokens.
 */
export async function readEstimate(db: Database, id: SessionId, answerIds: string[]): Promise<number> {
  const [session, answers] = await Promise.all([getSession(db, id), storedMessages(db, id, answerIds)]);
  return answers.reduce((sum, answer) => sum + usageOf(interpret(answer, session)).estimate, 0);
}
