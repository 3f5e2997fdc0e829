import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { dollars } from "../../lib/format/units";
import { formatCost } from "../../lib/usage/format-cost";
import { NANO, spentOf, type Usage } from "../../lib/usage/ledger";

export function Money({ usage }: { usage: Usage }): JSX.Element {
  const { cost, estimate, unpriced } = usage;
  const notes = [
    estimate > 0 && `${dollars(cost / NANO)} reported, and ${dollars(estimate / NANO)} estimated from prices.`,
    unpriced > 0 && `No price is known for ${plural(unpriced, "request")}. You can add one under Usage.`,
  ];
  return (
    <span class={spentOf(usage) === 0 ? "dim" : undefined} title={notes.filter(Boolean).join(" ") || undefined}>
      {formatCost(usage)}
    </span>
  );
}
