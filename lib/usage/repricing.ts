// Finds the sessions whose estimates change when the user's own prices do.

import type { CustomPrice } from "../settings/settings";
import type { Ledger } from "./ledger";
import { normalizeModelName } from "./model-names";
import { parseSumKey } from "./sums";

/** The normalized names of the models whose price was added, changed or removed. */
export function repricedModels(before: readonly CustomPrice[], after: readonly CustomPrice[]): string[] {
  const missingFrom = (some: readonly CustomPrice[], others: readonly CustomPrice[]): CustomPrice[] =>
    some.filter((price) => !others.some((other) => JSON.stringify(other) === JSON.stringify(price)));
  return [...missingFrom(before, after), ...missingFrom(after, before)].map(({ model }) => normalizeModelName(model));
}

/** A model's price also applies to its dated releases and to its tiers, whose names begin with its own. */
export const usesAnyModel = ({ sums }: Ledger, models: readonly string[]): boolean =>
  [...sums.keys()]
    .map(parseSumKey)
    .some(
      (key) => key[0] === "answers" && models.some((name) => normalizeModelName(key.at(-1) ?? "").startsWith(name)),
    );
