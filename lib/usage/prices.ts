// What tokens would have cost at list prices. `scripts/prices.ts` writes the table.

import type { Tokens } from "../transcript/facts";
import table from "./prices.json" with { type: "json" };

export const PRICE_LIST = { source: table.source, date: table.date };

/** Newer than the table. These are the rates of Claude Code's own totals, against which a test checks them. */
const NEWER = { "claude-opus-5-6": [4, 20, 0.2, 5] };

/** Dollars for a million tokens: of input, of output, read from the cache and written to it. */
const PRICES = new Map<string, number[]>(Object.entries({ ...NEWER, ...table.models }));

/** One name for a model, however a reseller spells it: `us.anthropic.claude-haiku-4-5-20251001-v1:0` is `claude-haiku-4-5`. */
export const priceKey = (model: string): string =>
  model
    .toLowerCase()
    .replace(/^.*\/|^(?:[a-z]+\.)+/, "")
    .replace(/(?:[-@](?:20\d\d-?\d\d-?\d\d|latest))?(?:-v\d+:\d+)?$/, "")
    .replaceAll(".", "-");

/** In dollars. Undefined for a model that the table lacks. With no price for the cache, its tokens count as input. */
export function estimate(
  model: string,
  { input, output, reasoning, cacheRead, cacheWrite }: Tokens,
): number | undefined {
  const [perInput, perOutput = 0, perRead, perWrite] = PRICES.get(priceKey(model)) ?? [];
  if (perInput === undefined) return undefined;
  const cached = cacheRead * (perRead || perInput) + cacheWrite * (perWrite || perInput);
  return (input * perInput + (output + reasoning) * perOutput + cached) / 1e6;
}
