// The shape of `prices.json`, which `scripts/prices.ts` writes. All names in it are normalized.

/** Dollars for a million tokens: input, output, cache read and cache write. A missing cache rate is the input's. */
export type Rates = number[];

/** A rule applies to a request that meets all of its conditions. */
export interface PriceRule {
  rates: Rates;
  /** The first day, in UTC. */
  from?: string;
  /** The start and the end of a time of day, in UTC, such as `00:30`. */
  hours?: string[];
  /** The request's whole input is more than this many tokens. */
  above?: number;
}

export interface PriceTable {
  /** The version of `@pydantic/genai-prices`. `date` is that of the copy of models.dev. */
  version: string;
  date: string;
  /** Of a model's rules, the last that applies is used. */
  models: Record<string, PriceRule[]>;
  /** Other names of the models. */
  aliases: Record<string, string>;
  /** Names that also stand for the model when a word follows, as in `claude-opus-4-5-thinking`. */
  prefixes: Record<string, string>;
  /** For each model, the factor by which a service tier multiplies its rates. */
  tiers: Record<string, Record<string, number>>;
}
