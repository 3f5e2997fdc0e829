// List prices that neither source has. Remove an entry once `npm run prices` gives the same table without it.
import type { ListedModel } from "./genai-prices.ts";

export const NEWER_MODELS: ListedModel[] = [
  // A test checks these rates against Claude Code's own totals.
  { name: "claude-opus-5-6", rules: [{ rates: [4, 20, 0.2, 5] }], tiers: { fast: 2, batch: 0.5 } },
  {
    name: "gpt-6-2-sol",
    rules: [{ rates: [2, 10, 0.1, 2.5] }, { rates: [4, 15, 0.2, 5], above: 272_000 }],
    tiers: { fast: 2, ultrafast: 3 },
  },
  {
    name: "gpt-6-2-astra",
    rules: [{ rates: [8, 40, 0.4, 10] }, { rates: [16, 60, 0.8, 20], above: 272_000 }],
    tiers: { fast: 2, ultrafast: 3 },
  },
];

/** Anthropic has withdrawn fast mode from these models. It cost $30 for input and $150 for output. */
export const RETIRED_TIERS = { "claude-opus-4-6": { fast: 6 }, "claude-opus-4-7": { fast: 6 } };
