// Computes what one message adds to its session's ledger.

import { failuresIn } from "../format/failures";
import { callsIn } from "../transcript/blocks";
import { isOriginalRecorded } from "../transcript/forks";
import { type FullMessage, isVisible } from "../transcript/message";
import type { Session } from "../transcript/session";
import { usageByModel } from "./answer-usage";
import { dayOf } from "./days";
import { type Topic, toFigures } from "./ledger";
import type { Estimator } from "./prices";
import { addTo, type Sums, sumKey } from "./sums";
import { commonToolName } from "./tool-names";
import { workIn } from "./work";

/** A copied message adds only its usage, and only if its original is not recorded. */
export function addFigures(sums: Sums, full: FullMessage, session: Session, estimate: Estimator): void {
  const { message, blocks, details } = full;
  const { about, format, created } = message;
  if (isOriginalRecorded(message, session)) return;
  const day = dayOf(created);
  const add = (topic: Topic, keyParts: string[], figures: number[]): void =>
    addTo(sums, sumKey(topic, day, ...keyParts), figures);
  for (const [model, usage] of usageByModel(full, estimate))
    add("answers", [format, details?.agent ?? "", about?.provider ?? "", model], toFigures(usage));
  if (about?.role === "assistant")
    for (const { name, outcome } of callsIn(blocks))
      add("tools", [commonToolName(name)], [1, Number(outcome === "failed")]);
  const work = workIn(full, session);
  if (work.isCopy || !isVisible(message)) return;
  add("work", [String(new Date(created).getHours())], [Number(work.isPrompt), work.failedCommands]);
  for (const file of work.changed) add("files", [file], [1]);
  for (const { line } of failuresIn(full)) if (line) add("failures", [session.id, line], [1]);
  if (!session.parentId && !session.about?.byProgram) add("active", [session.id], [1]);
}
