// The usage of an OpenCode 1 answer, and how it ended.

import { field, numberField, textField } from "../../../connection/fields";
import type { MessageDetails, Tokens } from "../../../transcript/facts";
import type { Raw, SourcePart } from "../../../transcript/raw";
import { tokensOf } from "../tokens";
import type { MessageInfo, PartData } from "./shapes";

const BEFORE_1_4 = /^(?:0|1\.[0-3])\./;

/**
 * Before 1.4, the output count came straight from the provider and usually includes reasoning. The total, if present,
 * shows whether it does.
 */
function countedOnce(reported: unknown, version: string): Tokens {
  const tokens = tokensOf(reported);
  const { input, output, reasoning, cacheRead, cacheWrite } = tokens;
  const total = numberField(reported, "total");
  const isIncluded = total ? total === input + output + cacheRead + cacheWrite : BEFORE_1_4.test(version);
  return isIncluded && output >= reasoning ? { ...tokens, output: output - reasoning } : tokens;
}

/** A message has the cost of all its steps but only the last step's tokens, so tokens are read from the steps. */
export function readDetails(
  info: MessageInfo,
  parts: readonly SourcePart<PartData>[],
  session?: Raw | null,
): MessageDetails {
  const steps = parts.flatMap(({ data }) => (data.type === "step-finish" && field(data, "tokens")) || []);
  const reported = steps.length > 1 ? steps : [info.tokens].filter(Boolean);
  return {
    requests: reported.map((tokens) => ({ tokens: countedOnce(tokens, textField(session, "version") ?? "") })),
    cost: info.cost ?? undefined,
    agent: textField(info, "agent") ?? textField(info, "mode"),
    hitLengthLimit: info.finish === "length",
  };
}
