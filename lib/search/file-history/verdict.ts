// Says in words what `blame` found, for the page and for agents.

import type { Blame } from "./blame";

const WHY_UNKNOWN = {
  older: "Keptlog does not know what wrote this line. It was already there when a recorded change first showed it.",
  "not found":
    "Keptlog does not know what wrote this line. No recorded change of this file has it, so it may have come from a person, a command or another file.",
  "no words": "Keptlog cannot tell such lines apart. Choose one with a word in it.",
};

export function describeBlame<Change>(result: Blame<Change>): [verdict: string, changes: Change[]] {
  switch (result.kind) {
    case "written":
      return ["This change wrote the line.", [result.by]];
    case "possible":
      return [
        `Keptlog is not sure what wrote this line. ${result.by.length > 1 ? "Any of these" : "This change"} may have.`,
        result.by,
      ];
    case "removed":
      return [
        "The first of these changes wrote the line, and the second removed it.",
        [...new Set([result.by, result.removedBy])],
      ];
    case "unknown":
      return [WHY_UNKNOWN[result.because], []];
  }
}
