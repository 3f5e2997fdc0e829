import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import type { Turn } from "../../lib/transcript/turns";
import { hasCost } from "../../lib/usage/format-cost";
import { NANO } from "../../lib/usage/ledger";
import { useLast, useLive } from "../../lib/view/live";
import { Money } from "./money";
import { readMessageUsage } from "./read-message-usage";

/** The cost of a turn that has answers without a reported cost. */
export function TurnEstimate({
  id,
  turn: { cost, idsWithoutCost },
}: {
  id: SessionId;
  turn: Turn;
}): JSX.Element | null {
  const estimated = useLast(useLive((db) => readMessageUsage(db, id, idsWithoutCost), [id, idsWithoutCost]));
  const usage = estimated && { ...estimated, cost: cost * NANO };
  if (!usage || !hasCost(usage)) return null;
  return (
    <>
      {" · "}
      <Money usage={usage} />
    </>
  );
}
