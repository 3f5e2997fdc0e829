// Turns what an agent says of a message's requests into usage figures, with an estimate where it gives no cost.

import type { ModelRequest } from "../transcript/facts";
import type { FullMessage } from "../transcript/message";
import { NANO, toUsage, type Usage } from "./ledger";
import { withTier } from "./model-names";
import type { Estimator } from "./prices";

/** These providers run models locally, so a cost of 0 is correct. */
const LOCAL_PROVIDER = /^(?:ollama|lm-?studio|llama[.-]?cpp|vllm|oss)$/i;

export interface Billing {
  provider: string;
  model: string;
  time: number;
  /** An agent reports a cost of 0 for a subscription, and for a model whose price it does not know. */
  hasCost: boolean;
}

/** The figures for one request, without its reported cost. */
export function usageOfRequest(request: ModelRequest, billing: Billing, estimate: Estimator): Usage {
  const { input, output, reasoning, cacheRead, cacheWrite } = request.tokens;
  const isFree = input + output + reasoning + cacheRead + cacheWrite === 0 || LOCAL_PROVIDER.test(billing.provider);
  const dollars = billing.hasCost || isFree ? 0 : estimate(billing.model, request, billing.time);
  return {
    ...toUsage(),
    unpriced: dollars === undefined ? 1 : 0,
    input,
    output: output + reasoning,
    cacheRead,
    cacheWrite,
    estimate: (dollars ?? 0) * NANO,
  };
}

/** A message's usage, in parts. Each has the name of its model, with the service tier if that changes the price. */
export function usageByModel({ message, details }: FullMessage, estimate: Estimator): [model: string, Usage][] {
  const { role, model = "", provider = "" } = message.about ?? {};
  const { requests = [], cost = 0 } = details ?? {};
  const answers = Number(role === "assistant");
  if (!answers && requests.length === 0) return [];
  const parts = requests.map((request): [string, Usage] => {
    const name = withTier(request.model ?? model, request.tier);
    return [
      name,
      usageOfRequest(request, { provider, model: name, time: message.created, hasCost: cost > 0 }, estimate),
    ];
  });
  const ofMessage = { ...toUsage(), answers, unknown: Number(requests.length === 0), cost: cost * NANO };
  return [[parts[0]?.[0] ?? model, ofMessage], ...parts];
}
