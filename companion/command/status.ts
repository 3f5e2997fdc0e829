// `keptlog status`. It exits with 0 if all is well, 1 if something needs attention, and 2 if Keptlog does not answer.

import { existsSync } from "node:fs";
import type { TerminalStatus } from "../../lib/connection/terminal-protocol";
import { foldersBeside } from "../folders";
import { companionFolderOn, thisMachine } from "../install/systems";
import { describeChoice, findExtensions } from "./extension";
import { describeProblem, listed, print, printJson } from "./output";

const MARKS = { error: "✗", warn: "!", info: "·" };

function describeBackup({ backup }: TerminalStatus): string {
  if (!backup) return "off";
  return backup.waiting > 0 ? `${backup.folder} (changes to save: ${backup.waiting})` : backup.folder;
}

/** Numbers are not grouped, because loading `Intl` would add a fifth to the command's time. */
function describe(status: TerminalStatus): string[] {
  const { sentence, problems, recording, messages, server } = status;
  return [
    ...(problems.length === 0 ? [listed(status.verdict === "ok" ? "✓" : MARKS.info, sentence)] : []),
    ...problems.map((problem) => listed(MARKS[problem.level], describeProblem(problem))),
    "",
    `Recording  ${recording.join(", ") || "nothing"}`,
    `Messages   ${messages.pending} pending, ${messages.committed} committed, ${messages.local} private or not sent`,
    `Memory     ${server?.url ?? "not connected"}`,
    `Agents     ${status.answersAgents ? "get their project's memories and history" : "get nothing from Keptlog"}`,
    `Backup     ${describeBackup(status)}`,
  ];
}

export async function status({ json, browser }: { json?: boolean; browser?: string }): Promise<number> {
  const folders = foldersBeside(companionFolderOn(thisMachine()));
  const found = await findExtensions(folders.running, browser);
  const [chosen, ...others] = found;
  if (!chosen) {
    const sentence = existsSync(folders.companion)
      ? `Keptlog is not running${browser ? ` in ${browser}` : ""}: the browser is closed, or Keptlog's companion is turned off in it. Open the browser, and Keptlog catches up.`
      : "Keptlog is not set up, so it is not running. Run: keptlog setup";
    if (json) printJson({ running: false, verdict: "error", sentence });
    else print(listed(MARKS.error, sentence));
    return 2;
  }
  if (json)
    printJson({
      running: true,
      browser: chosen.browser,
      otherBrowsers: others.map((one) => one.browser),
      ...chosen.status,
    });
  else print([...describe(chosen.status), `Browser    ${describeChoice(found)}`].join("\n"));
  return chosen.status.verdict === "ok" ? 0 : 1;
}
