// Validates the user's privacy rules. Only the background loads this file, because it compiles the patterns.

import type { BrokenRule, Settings } from "../settings/settings";
import { chosenProblem, folderProblem } from "./folder-rule";
import { patternProblem } from "./mask";

export function brokenRulesIn({ localProjects, onlyChosen, chosenProjects, maskPatterns }: Settings): BrokenRule[] {
  const check = (rules: string[], problemOf: (rule: string) => string | undefined): BrokenRule[] =>
    rules.flatMap((rule) => {
      const problem = problemOf(rule);
      return problem ? { rule, problem } : [];
    });
  return [
    ...check(localProjects, folderProblem),
    ...check(onlyChosen ? chosenProjects : [], chosenProblem),
    ...check(maskPatterns, patternProblem),
  ];
}
