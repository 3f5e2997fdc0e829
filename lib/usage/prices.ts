// Estimates the cost of tokens at list prices. `scripts/prices.ts` writes the table.

import type { Tokens } from "../transcript/facts";
import table from "./prices.json" with { type: "json" };

export const PRICE_LIST = { source: table.source, date: table.date };

/** Models that are newer than the table. A test checks these rates against Claude Code's own totals. */
const NEWER = { "claude-opus-5-6": [4, 20, 0.2, 5] };

/** Dollars per million tokens: input, output, cache read and cache write. */
const PRICES = new Map<string, number[]>(Object.entries({ ...NEWER, ...table.models }));

/**
 * Normalises a reseller's name for a model: `us.anthropic.claude-haiku-4-5-20251001-v1:0` becomes `claude-haiku-4-5`.
 */
export const priceKey = (model: string): string =>
  model
    .toLowerCase()
    .replace(/^.*\/|^(?:[a-z]+\.)+/, "")
    .replace(/(?:[-@](?:20\d\d-?\d\d-?\d\d|latest))?(?:-v\d+:\d+)?$/, "")
    .replaceAll(".", "-");

/**
 * In dollars. Undefined for a model that is not in the table. Cache tokens without their own price are charged as
 * input.
 */
export function estimate(
  model: string,
  { input, output, reasoning, cacheRead, cacheWrite }: Tokens,
): number | undefined {
  const [perInput, perOutput = 0, perRead, perWrite] = PRICES.get(priceKey(model)) ?? [];
  if (perInput === undefined) return undefined;
  const cached = cacheRead * (perRead || perInput) + cacheWrite * (perWrite || perInput);
  return (input * perInput + (output + reasoning) * perOutput + cached) / 1e6;
}
