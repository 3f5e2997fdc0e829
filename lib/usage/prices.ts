// Estimates what a request to a model cost, from the user's own prices or else from list prices.

import type { CustomPrice } from "../settings/settings";
import type { ModelRequest } from "../transcript/facts";
import { normalizeModelName, splitTier, withoutRelease } from "./model-names";
import type { PriceRule, PriceTable } from "./price-table";
import json from "./prices.json" with { type: "json" };

const TABLE: PriceTable = json;
export const PRICE_LIST = { version: TABLE.version, date: TABLE.date };

/** Anthropic's charges, which are the same for all of its models. No other provider's usage reports these. */
const ANTHROPIC = { oneHourWriteFactor: 2, usOnlyFactor: 1.1, dollarsPerWebSearch: 0.01 };

/** OpenRouter and OpenCode mark the models that they give away. */
const FREE_MODEL = /[:-]free$/;

interface ModelPrice {
  rules: PriceRule[];
  factor: number;
}

/** A model's name is untrusted text, so it must not reach a property such as `constructor`. */
const entryOf = <T>(record: Record<string, T> | undefined, key: string | undefined): T | undefined =>
  record && key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;

const listedName = (name: string): string | undefined =>
  entryOf(TABLE.models, name) ? name : entryOf(TABLE.aliases, name);

function listedNameByPrefix(name: string): string | undefined {
  const prefixes = [...name.matchAll(/-(?=[a-z])/g)].map(({ index }) => name.slice(0, index));
  return prefixes.map((prefix) => entryOf(TABLE.prefixes, prefix)).findLast(Boolean);
}

function findPrice(name: string, custom: ReadonlyMap<string, PriceRule[]>): ModelPrice | undefined {
  const spellings = [name, withoutRelease(name)];
  const listed = spellings.map(listedName).find(Boolean);
  const rules = spellings.map((spelling) => custom.get(spelling)).find(Boolean) ?? entryOf(TABLE.models, listed);
  if (rules) return { rules, factor: 1 };
  if (FREE_MODEL.test(name)) return { rules: [{ rates: [0, 0] }], factor: 1 };
  const tiered = splitTier(name);
  if (!tiered) {
    const byPrefix = entryOf(TABLE.models, listedNameByPrefix(name));
    return byPrefix && { rules: byPrefix, factor: 1 };
  }
  // A tier can cost six times as much, so the standard price does not stand in for an unknown one.
  const model = [tiered.model, withoutRelease(tiered.model)].map(listedName).find(Boolean);
  const factor = entryOf(entryOf(TABLE.tiers, model), tiered.tier);
  const standard = factor && findPrice(tiered.model, custom);
  return standard ? { rules: standard.rules, factor } : undefined;
}

function isInHours([start = "", end = ""]: string[], time: number): boolean {
  const clock = new Date(time).toISOString().slice(11, 16);
  return start <= end ? clock >= start && clock < end : clock >= start || clock < end;
}

function costOf({ rules, factor }: ModelPrice, request: ModelRequest, time: number): number {
  const { input, output, reasoning, cacheRead, cacheWrite } = request.tokens;
  const { contextTokens = input + cacheRead + cacheWrite, oneHourCacheWrite = 0, webSearches = 0 } = request;
  const rule = rules.findLast(
    ({ from, hours, above = -1 }) =>
      contextTokens > above && (!from || time >= Date.parse(from)) && (!hours || isInHours(hours, time)),
  );
  const [perInput = 0, perOutput = 0, perRead = perInput, perWrite = perInput] = rule?.rates ?? [];
  const writing =
    (cacheWrite - oneHourCacheWrite) * perWrite + oneHourCacheWrite * perInput * ANTHROPIC.oneHourWriteFactor;
  const ofTokens = (input * perInput + (output + reasoning) * perOutput + cacheRead * perRead + writing) / 1e6;
  const regionFactor = request.isUsOnly ? ANTHROPIC.usOnlyFactor : 1;
  return ofTokens * factor * regionFactor + webSearches * ANTHROPIC.dollarsPerWebSearch;
}

/** Returns dollars, or undefined if the model has no known price. `model` includes its service tier. */
export type Estimator = (model: string, request: ModelRequest, time: number) => number | undefined;

export function createEstimator(customPrices: readonly CustomPrice[]): Estimator {
  const custom = new Map(
    customPrices.map(({ model, input, output, cacheRead = input, cacheWrite = input }) => [
      normalizeModelName(model),
      [{ rates: [input, output, cacheRead, cacheWrite] }],
    ]),
  );
  const found = new Map<string, ModelPrice | undefined>();
  return (model, request, time) => {
    if (!found.has(model)) found.set(model, findPrice(normalizeModelName(model), custom));
    const price = found.get(model);
    return price && costOf(price, request, time);
  };
}
