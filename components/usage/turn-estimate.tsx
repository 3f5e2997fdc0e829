import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import type { Turn } from "../../lib/transcript/turns";
import { NANO, toUsage } from "../../lib/usage/ledger";
import { useLast, useLive } from "../../lib/view/live";
import { Money } from "./money";
import { readEstimate } from "./read-estimate";

/** The cost of a turn that has answers without a reported cost. */
export function TurnEstimate({
  id,
  turn: { cost, idsWithoutCost },
}: {
  id: SessionId;
  turn: Turn;
}): JSX.Element | null {
  const estimate = useLast(useLive((db) => readEstimate(db, id, idsWithoutCost), [id, idsWithoutCost]));
  if (estimate === undefined || cost + estimate === 0) return null;
  return (
    <>
      {" · "}
      <Money usage={{ ...toUsage(), cost: cost * NANO, estimate }} />
    </>
  );
}
