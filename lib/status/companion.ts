// Explains the companion's status to the user.

import type { CompanionProblem, CompanionStatus } from "../connection/companion-status";
import { number, withTimeLeft } from "../format/units";
import { FILE_BASED_AGENT_NAMES } from "../sources/agents";
import { openSettings, type Verdict } from "./problem";

const WHY: Record<CompanionProblem, string> = {
  restart: "Keptlog must restart once before it can start the companion.",
  absent: "the companion is not installed for this browser, or the browser is sandboxed and cannot start it.",
  exited: "the companion has stopped, and is started again. If Node has moved, install it again.",
  outdated: "the companion is of another version. Install it again.",
};

export function companionProblem(status: CompanionStatus | undefined): Verdict | undefined {
  const { state, problem = "exited", unread, backlog, isOutdated } = status ?? {};
  const remedy = openSettings("companion");
  if (state === "down")
    return { level: "warn", sentence: `${FILE_BASED_AGENT_NAMES} are not being recorded: ${WHY[problem]}`, remedy };
  if (isOutdated)
    return {
      level: "warn",
      label: "Update the companion",
      sentence:
        "Some sessions may be missed, and no backup is kept: the companion is of another version. Install it again.",
      remedy,
    };
  if (unread)
    return {
      level: "warn",
      sentence: `Some sessions may be missed: the companion cannot read ${unread}`,
      unquoted: "Some sessions may be missed: the companion cannot read a file.",
      remedy,
    };
  return backlog
    ? {
        level: "info",
        sentence: withTimeLeft(`Reading earlier transcripts: over ${number(backlog)} files to go`, status?.msLeft),
      }
    : undefined;
}
