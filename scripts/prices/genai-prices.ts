// Converts the data of @pydantic/genai-prices to our table. The package itself is not shipped: it weighs 600 kB, and
// takes some fifty times as long to price an answer.
import { type ConditionalPrice, findProvider, type MatchLogic, type ModelInfo } from "@pydantic/genai-prices";
import { normalizeModelName } from "../../lib/usage/model-names.ts";
import type { PriceRule } from "../../lib/usage/price-table.ts";

export const MAKERS = ["anthropic", "openai", "google", "x-ai", "deepseek", "mistral", "moonshotai", "zai", "minimax"];

export interface ListedModel {
  name: string;
  rules: PriceRule[];
  aliases?: string[];
  prefixes?: string[];
  tiers?: Record<string, number>;
}

const RATE_KEYS = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok"];

function rulesOf({ constraint, prices }: ConditionalPrice): PriceRule[] {
  const rates = RATE_KEYS.map((key) => prices[key] ?? prices.input_mtok ?? 0);
  const thresholds = rates.flatMap((rate) => (typeof rate === "number" ? [] : rate.tiers.map(({ start }) => start)));
  return [undefined, ...new Set(thresholds.sort((a, b) => a - b))].map((above) => ({
    rates: rates.map((rate) =>
      typeof rate === "number"
        ? rate
        : (rate.tiers.findLast(({ start }) => start <= (above ?? -1))?.price ?? rate.base),
    ),
    from: constraint?.type === "start_date" ? constraint.start_date : undefined,
    hours:
      constraint?.type === "time_of_date"
        ? [constraint.start_time, constraint.end_time].map((time) => time.slice(0, 5))
        : undefined,
    above,
  }));
}

const periodsOf = ({ prices }: ModelInfo): ConditionalPrice[] => (Array.isArray(prices) ? prices : [{ prices }]);
const outputRateOf = (period: ConditionalPrice | undefined): number => (period && rulesOf(period)[0]?.rates[1]) ?? 0;

/**
 * The package knows a tier's rates only from October 2026. As a factor of the standard rates, they also price earlier
 * requests.
 */
function tiersOf(model: ModelInfo): Record<string, number> {
  const standard = outputRateOf(periodsOf(model).at(-1));
  const factors = (model.price_variants ?? []).map((variant): [string, number] => [
    variant.when.service_tier ?? variant.when.processing ?? "",
    outputRateOf(variant) / standard,
  ]);
  return Object.fromEntries(factors.filter(([tier, factor]) => factor > 0 && tier !== "priority"));
}

function namesIn(match: MatchLogic, kind: "equals" | "starts_with"): string[] {
  if ("or" in match) return match.or.flatMap((inner) => namesIn(inner, kind));
  const name = Reflect.get(match, kind);
  return typeof name === "string" ? [normalizeModelName(name).replace(/-$/, "")] : [];
}

/** The provider's models that are priced by the token. */
export const modelsOf = (providerId: string): ListedModel[] =>
  (findProvider({ providerId })?.models ?? [])
    .filter((model) => outputRateOf(periodsOf(model).at(-1)) > 0)
    .map((model) => ({
      name: normalizeModelName(model.id),
      rules: periodsOf(model).flatMap(rulesOf),
      aliases: [...namesIn(model.match, "equals"), ...namesIn(model.match, "starts_with")],
      prefixes: namesIn(model.match, "starts_with"),
      tiers: tiersOf(model),
    }));
