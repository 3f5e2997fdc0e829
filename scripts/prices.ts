// Writes the table of list prices: npm run prices -- 2026-10-28, with the day on which the pinned opencode-ai was
// published. A maker's price in @pydantic/genai-prices comes first. models.dev adds newer models and Claude's fast mode.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { splitTier, withoutRelease } from "../lib/usage/model-names.ts";
import type { PriceTable } from "../lib/usage/price-table.ts";
import { type ListedModel, MAKERS, modelsOf } from "./prices/genai-prices.ts";
import { NEWER_MODELS, RETIRED_TIERS } from "./prices/missing.ts";
import { modelsInOpenCode } from "./prices/models-dev.ts";
import { ROOT } from "./tools.ts";

const [date = ""] = process.argv.slice(2);
if (!/^\d{4}-\d\d-\d\d$/.test(date)) throw new Error("Give the day on which the pinned opencode-ai was published.");
const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/@pydantic/genai-prices/package.json"), "utf8"));
const table: PriceTable = { version, date, models: {}, aliases: {}, prefixes: {}, tiers: {} };

const listedName = (name: string): string | undefined => (name in table.models ? name : table.aliases[name]);

function addTiers(name: string, tiers: Record<string, number> = {}): void {
  for (const [tier, factor] of Object.entries(tiers))
    table.tiers[name] = { [tier]: Number(factor.toFixed(4)), ...table.tiers[name] };
}

/** A name that is already in the table keeps its price. */
function addModel({ name, rules, aliases = [], prefixes = [], tiers }: ListedModel): void {
  if (listedName(name)) return;
  table.models[name] = rules;
  addTiers(name, tiers);
  for (const alias of aliases) if (!listedName(alias)) table.aliases[alias] = name;
  for (const prefix of prefixes) table.prefixes[prefix] ??= name;
}

/** models.dev lists a tier as a model of its own, such as `gpt-5.4-fast`. It is stored as a factor. */
function addModelOrTier(model: ListedModel): void {
  const { model: standardName = "", tier = "" } = splitTier(model.name) ?? {};
  const name = listedName(standardName);
  const standard = table.models[name ?? ""]?.findLast(({ above }) => !above)?.rates[1];
  if (name && standard) addTiers(name, { [tier]: (model.rules[0]?.rates[1] ?? 0) / standard });
  else addModel(model);
}

const ofMakers = MAKERS.flatMap(modelsOf);
ofMakers.forEach(addModel);
for (const { name } of ofMakers)
  if (!listedName(withoutRelease(name))) table.aliases[withoutRelease(name)] = listedName(name) ?? name;
const ofOthers = [...(await modelsInOpenCode()), ...NEWER_MODELS, ...modelsOf("openrouter")]
  .filter(({ name }) => !name.includes(":") && !listedName(withoutRelease(name)))
  .map((model) => ({ ...model, prefixes: [] }));
for (const model of ofOthers) if (!splitTier(model.name)) addModel(model);
for (const model of ofOthers) if (splitTier(model.name)) addModelOrTier(model);
for (const [name, tiers] of Object.entries(RETIRED_TIERS)) addTiers(name, tiers);

// One line for each entry, so that a change of price is one line of a diff.
const sections = Object.entries(table).map(([key, value]) => {
  const lines = Object.entries(value).map(([name, entry]) => `${JSON.stringify(name)}:${JSON.stringify(entry)}`);
  return `"${key}":${typeof value === "string" ? JSON.stringify(value) : `{\n${lines.sort().join(",\n")}\n}`}`;
});
writeFileSync(join(ROOT, "lib/usage/prices.json"), `{\n${sections.join(",\n")}\n}\n`);
console.log(`${Object.keys(table.models).length} models.`);
