// Interprets the `usage` object of Anthropic's API, which Claude Code writes with each answer.

import { field, listField, numberField, textField } from "../../connection/fields";
import type { ModelRequest, Tokens } from "../../transcript/facts";

export function tokensOf(usage: unknown): Tokens {
  const count = (kind: string): number => numberField(usage, `${kind}_tokens`) ?? 0;
  const byLifetime = ["5m", "1h"].map((time) => numberField(usage, "cache_creation", `ephemeral_${time}_input_tokens`));
  return {
    input: count("input"),
    output: count("output"),
    reasoning: 0,
    cacheRead: count("cache_read_input"),
    cacheWrite: count("cache_creation_input") || (byLifetime[0] ?? 0) + (byLifetime[1] ?? 0),
  };
}

function requestOf(usage: unknown): ModelRequest {
  const tokens = tokensOf(usage);
  const oneHour = numberField(usage, "cache_creation", "ephemeral_1h_input_tokens") ?? 0;
  return { tokens, oneHourCacheWrite: Math.min(oneHour, tokens.cacheWrite) };
}

/** The top-level counts already include iterations of these types, and no others. */
const isOfAnswer = (iteration: unknown): boolean =>
  /^(?:fallback_)?message$/.test(textField(iteration, "type") ?? "message");

/** The answer's own request, followed by those that the provider made for it, to an advisor or for a compaction. */
export function requestsOf(usage: unknown): ModelRequest[] {
  if (!usage) return [];
  const iterations = listField(usage, "iterations");
  const contexts = iterations
    .filter(isOfAnswer)
    .map(tokensOf)
    .map(({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite);
  const isBatch = field(usage, "service_tier") === "batch";
  const isUsOnly = field(usage, "inference_geo") === "us";
  const own: ModelRequest = {
    ...requestOf(usage),
    contextTokens: contexts.length > 1 ? contexts.reduce((a, b) => Math.max(a, b)) : undefined,
    tier: field(usage, "speed") === "fast" ? "fast" : isBatch ? "batch" : undefined,
    isUsOnly,
    webSearches: numberField(usage, "server_tool_use", "web_search_requests"),
  };
  const others = iterations
    .filter((iteration) => !isOfAnswer(iteration))
    .map((iteration) => ({ ...requestOf(iteration), model: textField(iteration, "model"), isUsOnly }));
  return [own, ...others];
}
