// Computes what one message adds to its session's ledger.

import { callsIn } from "../transcript/blocks";
import { isOriginalRecorded } from "../transcript/forks";
import type { FullMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import { dayOf } from "./days";
import { NANO, type Topic, USAGE_FIELDS, type Usage } from "./ledger";
import { estimate } from "./prices";
import { addTo, type Sums, sumKey } from "./sums";
import { workIn } from "./work";

/** These providers run models locally, so a cost of 0 is correct. */
const LOCAL_PROVIDER = /^(?:ollama|lm-?studio|llama[.-]?cpp|vllm)$/i;

/** An agent reports a cost of 0 for a subscription, and for a model whose price it does not know. */
export function usageOf({ message: { about }, details: { tokens, cost = 0 } = {} }: FullMessage): Usage {
  const { input = 0, output = 0, reasoning = 0, cacheRead = 0, cacheWrite = 0 } = tokens ?? {};
  const lacksCost = tokens && !cost && input + output + reasoning + cacheRead + cacheWrite > 0;
  const estimated = lacksCost && !LOCAL_PROVIDER.test(about?.provider ?? "") ? estimate(about?.model ?? "", tokens) : 0;
  return {
    answers: 1,
    unknown: tokens ? 0 : 1,
    unpriced: estimated === undefined ? 1 : 0,
    input,
    output: output + reasoning,
    cacheRead,
    cacheWrite,
    cost: cost * NANO,
    estimate: (estimated ?? 0) * NANO,
  };
}

/** A copied message adds only its usage, and only if its original is not recorded. */
export function addFigures(sums: Sums, full: FullMessage, session: Session): void {
  const { message, blocks, details } = full;
  const { about, format, created } = message;
  const work = workIn(full, session);
  const add = (topic: Topic, keyParts: string[], figures: number[]): void =>
    addTo(sums, sumKey(topic, dayOf(created), ...keyParts), figures.map(Math.round));
  if (isOriginalRecorded(message, session)) return;
  if (about?.role === "assistant") {
    const usage = usageOf(full);
    const by = [format, details?.agent ?? "", about.provider ?? "", about.model ?? ""];
    add(
      "answers",
      by,
      USAGE_FIELDS.map((key) => usage[key]),
    );
    for (const { name, outcome } of callsIn(blocks)) add("tools", [name], [1, Number(outcome === "failed")]);
  }
  if (work.isCopy) return;
  add("work", [], [Number(work.isPrompt), work.failedCommands]);
  for (const file of work.changed) add("files", [file], [1]);
  if (!session.parentId) add("active", [], [1]);
}
