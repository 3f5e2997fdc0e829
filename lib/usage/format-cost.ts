import { dollars } from "../format/units";
import { hasFigures, NANO, spentOf, type Usage } from "./ledger";

/** Starts with ≈ if some of the sum is an estimate, and ends with + if it lacks requests that have no known price. */
export function formatCost(usage: Usage): string {
  const { estimate, unpriced } = usage;
  if (spentOf(usage) === 0 && unpriced > 0) return "no price";
  if (spentOf(usage) === 0 && !hasFigures(usage)) return "unknown";
  return `${estimate > 0 ? "≈ " : ""}${dollars(spentOf(usage) / NANO)}${unpriced > 0 ? "+" : ""}`;
}

/** Whether there is a cost to show. An unknown price counts, and a free answer does not. */
export const hasCost = (usage: Usage): boolean => spentOf(usage) > 0 || usage.unpriced > 0;
