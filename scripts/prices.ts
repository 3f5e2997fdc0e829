// Writes the table of list prices from the copy of models.dev that the pinned OpenCode 1 carries.
// npm run prices -- 2026-10-28, with the day on which that version was published.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { priceKey } from "../lib/usage/prices.ts";
import { runCli } from "../test/rig/opencode-home.ts";
import { scratch } from "../test/rig/process.ts";
import { ROOT } from "./tools.ts";

/**
 * Model providers, each with the environment variable that makes OpenCode list its models. If two list the same model,
 * the first one's price is used.
 */
const MAKERS = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
  xai: "XAI_API_KEY",
  deepseek: "DEEPSEEK_API_KEY",
  mistral: "MISTRAL_API_KEY",
  moonshotai: "MOONSHOT_API_KEY",
  zai: "ZHIPU_API_KEY",
  minimax: "MINIMAX_API_KEY",
  alibaba: "DASHSCOPE_API_KEY",
  // Two resellers, for models that their makers no longer list.
  opencode: "OPENCODE_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
};

interface Listed {
  id: string;
  providerID: string;
  cost: { input: number; output: number; cache: { read: number; write: number } };
}

const [date = ""] = process.argv.slice(2);
if (!/^\d{4}-\d\d-\d\d$/.test(date)) throw new Error("Give the day on which the pinned opencode-ai was published.");
const home = scratch("home");
const off = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"].map((name) => [`OPENCODE_DISABLE_${name}`, "1"]);
const keys = Object.values(MAKERS).map((name) => [name, "unused"]);
const env = {
  PATH: process.env.PATH,
  HOME: home,
  npm_config_offline: "true",
  ...Object.fromEntries([...off, ...keys]),
};
const printed = await runCli(
  join(ROOT, "node_modules/opencode-ai/bin/opencode.exe"),
  ["models", "--verbose"],
  home,
  env,
);
const listed = (printed.match(/^\{$.*?^\}$/gms) ?? []).map((text): Listed => JSON.parse(text));

const models = new Map<string, number[]>();
for (const maker of Object.keys(MAKERS))
  for (const { id, cost } of listed.filter(({ providerID }) => providerID === maker))
    if (cost.output > 0 && !models.has(priceKey(id)))
      models.set(priceKey(id), [cost.input, cost.output, cost.cache.read, cost.cache.write]);
const table = { source: "models.dev", date, models: Object.fromEntries([...models].sort()) };
writeFileSync(join(ROOT, "lib/usage/prices.json"), JSON.stringify(table));
console.log(`${models.size} models. Run npm run format.`);
