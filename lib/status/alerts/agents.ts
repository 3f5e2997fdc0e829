// The alerts about agents, and about recording them.

import { COMPANION } from "../../connection/companion-status";
import type { EngineStatus } from "../../connection/health";
import { day } from "../../format/units";
import { agentWith } from "../../sources/agents";
import { runFailureOf } from "../../transcript/run";
import type { Retrying, Since } from "../../transcript/run-state";
import type { Session } from "../../transcript/session";
import type { Overview } from "../overview";
import { openSession, openSettings, type Remedy } from "../problem";
import { type Alert, createAlert, sessionAlert } from "./alert";

/** A brief retry is not worth an alert. Either threshold raises one. */
const KEEPS_RETRYING = { attempts: 3, forMs: 20_000 };

const keepsRetrying = ({ attempt, nextAt = 0, since, isStreaming }: Since<Retrying>): boolean =>
  !isStreaming && (attempt >= KEEPS_RETRYING.attempts || nextAt - since >= KEEPS_RETRYING.forMs);

function inAgent(engine: EngineStatus | undefined, { id, directory }: Session, messageId?: string): Remedy {
  const url = engine && agentWith(engine.format).server?.tabOf(engine, id, directory);
  return url ? { kind: "agent", url } : openSession(id, messageId);
}

/** The alerts that apply only while the session's engine, or the companion, is up. */
function runAlerts(overview: Overview, session: Session, engine: EngineStatus | undefined): Alert[] {
  const { id, asks = [], retry, readRetry } = session;
  const found = asks.map(({ requestId, about, text, since, messageId }) =>
    sessionAlert(overview, id, about, {
      id: requestId,
      what: `waits for ${about === "permission" ? "permission" : "an answer"}: ${text}`,
      since,
      remedy: inAgent(engine, session, messageId),
    }),
  );
  if (retry && keepsRetrying(retry)) {
    const { attempt, reason, messageId, since } = retry;
    const what = `keeps retrying, attempt ${attempt}: ${reason}`;
    found.push(
      sessionAlert(overview, id, "retrying", {
        what,
        since,
        remedy: inAgent(engine, session, messageId),
      }),
    );
  }
  if (readRetry?.cause) {
    const { text, since } = readRetry.cause;
    const what = `cannot be read, so it is not being recorded. ${text}`;
    found.push(
      sessionAlert(overview, id, "unreadable", { what, since, remedy: { kind: "read again", sessionId: id } }),
    );
  }
  return found;
}

function failureAlerts(overview: Overview, session: Session): Alert[] {
  const alarm = runFailureOf(session);
  // An engine that is still working may recover by itself, as it does from a context that is too long.
  if (!alarm || (alarm.kind === "failed" && session.busyOn)) return [];
  const { kind, text, since, messageId } = alarm;
  const facts = { since, remedy: openSession(session.id, messageId) };
  return [
    kind === "failed"
      ? sessionAlert(overview, session.id, "run-failed", { ...facts, what: `the run failed: ${text}` })
      : sessionAlert(overview, session.id, "unrecordable", { ...facts, what: `is not recorded in full: ${text}` }),
  ];
}

function pairingAlerts({ url, format, state, problem, lapsing }: EngineStatus): Alert[] {
  if (!lapsing || problem === "auth") return [];
  const why = state === "ok" ? "and could not be renewed" : "unless OpenCode runs before then";
  return [
    createAlert("pairing", `${agentWith(format).server?.name} at ${new URL(url).host}`, {
      id: `${url} ${lapsing.at}`,
      what: `its pairing lapses on ${day(lapsing.at)}, ${why}.`,
      since: lapsing.since,
      remedy: openSettings("engines", "Pair again"),
    }),
  ];
}

export function agentAlerts(overview: Overview): Alert[] {
  const { engines, unused, withProblems, companion } = overview;
  const ofSessions = withProblems.flatMap((session) => {
    const engine = engines.find(({ url, state }) => url === (session.busyOn ?? session.engine) && state === "ok");
    const isConnected = engine ?? (session.busyOn === COMPANION && companion?.state === "ok");
    return [...(isConnected ? runAlerts(overview, session, engine) : []), ...failureAlerts(overview, session)];
  });
  return [...ofSessions, ...[...engines, ...unused].flatMap(pairingAlerts)];
}
