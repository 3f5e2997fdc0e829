import type { JSX } from "preact";
import type { Turn } from "../../lib/transcript/turns";
import { NANO, toUsage } from "../../lib/usage/ledger";
import { estimate } from "../../lib/usage/prices";
import { Money } from "./money";

/** The cost of a turn with answers that came with none. */
export function TurnEstimate({ turn: { cost, uncosted } }: { turn: Turn }): JSX.Element | null {
  const estimated = uncosted.reduce(
    (sum, { model = "", uncosted: tokens }) => sum + ((tokens && estimate(model, tokens)) ?? 0),
    0,
  );
  if (cost + estimated === 0) return null;
  return (
    <>
      {" · "}
      <Money usage={{ ...toUsage(), cost: cost * NANO, estimate: estimated * NANO }} />
    </>
  );
}
