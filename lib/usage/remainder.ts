// OpenCode 2 keeps a running total for each session. It also covers requests that left no message: those for titles,
// and turns that were undone before they were recorded. The remainder is what that total has beyond the messages.

import type { Session } from "../transcript/session";
import { usageOfRequest } from "./answer-usage";
import { dayOf } from "./days";
import { NANO, toFigures, usageIn } from "./ledger";
import type { Estimator } from "./prices";
import { parseSumKey, type Sums, sumKey } from "./sums";

/** The remainder's name in the usage page's list of agents. */
const REMAINDER_AGENT = "titles and undone turns";

/** The provider and the model that gave the most answers. */
function mainModelOf(sums: Sums): string[] {
  const answers = [...sums].map(([name, [count = 0]]) => ({ key: parseSumKey(name), count }));
  const [most] = answers.filter(({ key }) => key[0] === "answers").sort((a, b) => b.count - a.count);
  return most?.key.slice(-2) ?? [];
}

/** The total names no time and no model, so the remainder is put on the session's first day and on its main model. */
export function remainderOf({ about, format = "" }: Session, ofMessages: Sums, estimate: Estimator): Sums | undefined {
  if (!about?.totals) return undefined;
  const [{ tokens: total, cost }, counted] = [about.totals, usageIn(ofMessages)];
  const tokens = {
    input: Math.max(0, total.input - counted.input),
    output: Math.max(0, total.output + total.reasoning - counted.output),
    reasoning: 0,
    cacheRead: Math.max(0, total.cacheRead - counted.cacheRead),
    cacheWrite: Math.max(0, total.cacheWrite - counted.cacheWrite),
  };
  // Every request has input. Any other difference comes from rounding, or from reasoning that was counted twice.
  if (tokens.input + tokens.cacheRead + tokens.cacheWrite === 0) return undefined;
  const [provider = "", model = ""] = mainModelOf(ofMessages);
  const moreCost = Math.max(0, Math.round(cost * NANO) - counted.cost);
  const billing = { provider, model, time: about.created, hasCost: cost > 0 };
  const usage = { ...usageOfRequest({ tokens, contextTokens: 0 }, billing, estimate), cost: moreCost };
  return new Map([
    [sumKey("answers", dayOf(about.created), format, REMAINDER_AGENT, provider, model), toFigures(usage)],
  ]);
}
