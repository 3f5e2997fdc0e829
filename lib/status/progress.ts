// What the verdict says while a job goes through many sessions.

import { plural } from "../format/plural";
import { withTimeLeft } from "../format/units";
import type { Progress } from "../jobs/model/progress";
import type { Overview } from "./overview";
import type { Verdict } from "./problem";

const sentenceOf = (doing: string, { left, msLeft }: Progress): string =>
  withTimeLeft(`${doing}: ${plural(left, "session")} to go`, msLeft);

export function deletionVerdict(progress: Progress): Verdict {
  const remedy = { kind: "stop deleting" } as const;
  if (!progress.failure)
    return { level: "info", label: "Deleting…", sentence: sentenceOf("Deleting", progress), remedy };
  const unquoted = `${plural(progress.left, "session has", "sessions have")} not been deleted yet. Keptlog keeps trying.`;
  return { level: "warn", label: "Deleting has failed", sentence: `${unquoted} ${progress.failure}`, unquoted, remedy };
}

export function progressVerdicts({ deletion, stateUpdate }: Overview): Verdict[] {
  const found = deletion ? [deletionVerdict(deletion)] : [];
  if (stateUpdate)
    found.push({
      level: "info",
      label: "Applying settings…",
      sentence: sentenceOf("Applying your settings", stateUpdate),
    });
  return found;
}
