// Reads the copy of models.dev that the pinned OpenCode 1 carries.
import { join } from "node:path";
import { normalizeModelName, withoutRelease } from "../../lib/usage/model-names.ts";
import { runCli } from "../../test/rig/opencode-home.ts";
import { scratch } from "../../test/rig/process.ts";
import { ROOT } from "../tools.ts";
import type { ListedModel } from "./genai-prices.ts";

/**
 * Model providers, each with the environment variable that makes OpenCode list its models. If two list the same model,
 * the first one's price is used.
 */
const PROVIDERS = {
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

export async function modelsInOpenCode(): Promise<ListedModel[]> {
  const home = scratch("home");
  const off = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"].map((name) => [`OPENCODE_DISABLE_${name}`, "1"]);
  const keys = Object.values(PROVIDERS).map((name) => [name, "unused"]);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    npm_config_offline: "true",
    ...Object.fromEntries([...off, ...keys]),
  };
  const program = join(ROOT, "node_modules/opencode-ai/bin/opencode.exe");
  const printed = await runCli(program, ["models", "--verbose"], home, env);
  const listed = (printed.match(/^\{$.*?^\}$/gms) ?? []).map((text): Listed => JSON.parse(text));
  return Object.keys(PROVIDERS)
    .flatMap((provider) => listed.filter(({ providerID, cost }) => providerID === provider && cost.output > 0))
    .map(({ id, cost: { input, output, cache } }) => ({
      name: withoutRelease(normalizeModelName(id)),
      rules: [{ rates: [input, output, cache.read || input, cache.write || input] }],
    }));
}
