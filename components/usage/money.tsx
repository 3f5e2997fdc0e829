import type { JSX } from "preact";
import { dollars } from "../../lib/format/units";
import { NANO, spentOf, type Usage } from "../../lib/usage/ledger";

/** Marked with ≈ if any of it is an estimate. */
const moneyOf = (usage: Usage): string => `${usage.estimate > 0 ? "≈ " : ""}${dollars(spentOf(usage) / NANO)}`;

export function Money({ usage }: { usage: Usage }): JSX.Element {
  const parts = `${dollars(usage.cost / NANO)} reported, and ${dollars(usage.estimate / NANO)} estimated from list prices`;
  return <span title={usage.estimate > 0 ? parts : undefined}>{moneyOf(usage)}</span>;
}
