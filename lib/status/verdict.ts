// The verdict is the one sentence that answers "is my memory being saved, and does anything need me?". The popup, the
// badge and the sessions tab all show it.

import { plural } from "../format/plural";
import { titleOf } from "../transcript/session";
import { ALERT_KINDS, type Alert } from "./alerts/alert";
import { allAlerts } from "./alerts/list";
import { backupFailure, restoreOffer } from "./backup";
import { STORAGE_FAILS } from "./memory-advice";
import type { Overview } from "./overview";
import { openSession, openSettings, type Verdict, worstFirst } from "./problem";
import { progressVerdicts } from "./progress";
import { engineProblems, memoryProblem } from "./server-problems";

function ofSettings({ config: { brokenRules = [], settings, reclassifiedTo, connection } }: Overview): Verdict[] {
  const found = brokenRules.map(
    ({ rule, problem }): Verdict => ({
      level: "error",
      sentence: `Delivery is paused until a privacy rule is corrected: “${rule}” ${problem}.`,
      unquoted: "Delivery is paused until a privacy rule is corrected.",
      remedy: openSettings("privacy", "Correct the rule"),
    }),
  );
  if (reclassifiedTo !== undefined)
    found.push({ level: "info", sentence: "Checking what the earlier release stored. Delivery goes on after that." });
  if (connection && settings.onlyChosen && settings.chosenProjects.length === 0)
    found.push({
      level: "warn",
      label: "Nothing is sent",
      sentence: "Nothing is sent: you send only the projects that you choose, and none is chosen.",
      remedy: openSettings("privacy", "Choose projects"),
    });
  if (settings.paused)
    found.push({
      level: "warn",
      label: "Delivery is paused",
      sentence: "Delivery is paused. Messages are kept here.",
      remedy: { kind: "resume" },
    });
  return found;
}

/** Work that continues without the user, but delays messages meanwhile. */
function ofWorkUnderWay({ postponed, withdrawing, sessions, mismatched }: Overview, alerts: Alert[]): Verdict[] {
  const stalled = new Set(
    [...alerts.filter(({ kind }) => ALERT_KINDS[kind].stalls), ...mismatched].map(({ sessionId }) => sessionId),
  );
  const rows = postponed.filter(({ sessionId }) => !stalled.has(sessionId));
  const jobs = withdrawing.filter((session) => session.withdrawing?.step !== "stopped");
  const ofRows = rows.flatMap(({ sessionId, messageIds: [messageId], failure }): Verdict[] => {
    const session = sessions.get(sessionId);
    const name = session ? `“${titleOf(session)}”` : "A session";
    const remedy = openSession(sessionId, messageId);
    if (failure?.count) {
      const sentence = `A delivery of ${name} failed and will be tried again. ${failure.cause}`;
      return [{ level: "warn", sentence, unquoted: "A delivery failed and will be tried again.", remedy }];
    }
    const sentence = `${name} is held up for now: ${failure?.cause}.`;
    return messageId ? [{ level: "info", sentence, unquoted: "A session is held up for now.", remedy }] : [];
  });
  const ofJobs = jobs.map((session): Verdict => {
    const { kind, failure } = session.withdrawing ?? {};
    const doing = kind === "replace" ? "Replacing" : "Taking back";
    const what = `${doing} “${titleOf(session)}”`;
    const remedy = openSession(session.id);
    return failure
      ? {
          level: "warn",
          sentence: `${what} failed, and will be tried again. ${failure}`,
          unquoted: `${doing} a session failed, and will be tried again.`,
          remedy,
        }
      : { level: "info", sentence: `${what}…`, unquoted: `${doing} a session…`, remedy };
  });
  return [...ofJobs, ...ofRows];
}

function healthyVerdict({ engines, memory, totals }: Overview): Verdict {
  if (memory.state !== "ok" || engines.some((engine) => engine.state !== "ok"))
    return { level: "info", sentence: "Connecting…" };
  if (memory.awaitsTurn)
    return { level: "info", sentence: "Recording. Another browser is delivering, and this one goes next." };
  if (totals.committed > 0)
    return { level: "ok", sentence: `Recording, with ${plural(totals.committed, "message")} read back from memory.` };
  return {
    level: "ok",
    sentence: "Recording. Nothing has been committed yet: a session is flushed when its tab closes or it goes idle.",
  };
}

/**
 * Every reason why the verdict is not "ok", worst first. Among equally severe ones, the one that blocks more comes
 * first.
 */
export function problemsOf(overview: Overview): Verdict[] {
  const { config, storageProblem, fault, dismissed } = overview;
  const alerts = allAlerts(overview);
  const found: (Verdict | false | undefined)[] = [
    storageProblem !== undefined && {
      level: "error",
      sentence: STORAGE_FAILS,
      remedy: openSettings("data", "See storage"),
    },
    fault !== undefined && {
      level: "error",
      sentence: `A part of Keptlog keeps failing, and is tried again: ${fault}`,
      unquoted: "A part of Keptlog keeps failing, and is tried again.",
      remedy: openSettings("diagnostics", "Get diagnostics"),
    },
    ...progressVerdicts(overview),
    ...engineProblems(overview),
    ...ofSettings(overview),
    backupFailure(overview),
    restoreOffer(overview),
    !(config.settings.paused && config.connection) && memoryProblem(overview),
    ...alerts.filter(({ kind, key }) => ALERT_KINDS[kind].stalls || !dismissed.includes(key)),
    ...ofWorkUnderWay(overview, alerts),
  ];
  return found.filter((problem) => !!problem).sort(worstFirst);
}

export const verdictOf = (overview: Overview, problems = problemsOf(overview)): Verdict =>
  problems[0] ?? healthyVerdict(overview);
