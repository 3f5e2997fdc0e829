// What the agents, and recording them, need of the user.

import { COMPANION } from "../connection/companion-status";
import type { EngineStatus } from "../connection/health";
import { day } from "../format/units";
import { agentWith } from "../sources/agents";
import type { Session } from "../transcript/records";
import { alarmOf, type Retrying, type Since } from "../transcript/run";
import { type Need, need, needOfSession } from "./need";
import type { Overview } from "./overview";
import { type Cure, openSession, openSettings } from "./problem";

/** One refusal that passes in a moment is not worth a look. */
const KEEPS_RETRYING = { attempts: 3, forMs: 20_000 };

const keepsRetrying = ({ attempt, nextAt = 0, since, isStreaming }: Since<Retrying>): boolean =>
  !isStreaming && (attempt >= KEEPS_RETRYING.attempts || nextAt - since >= KEEPS_RETRYING.forMs);

function inAgent(engine: EngineStatus | undefined, { id, directory }: Session, messageId?: string): Cure {
  const url = engine && agentWith(engine.format).server?.tabOf(engine, id, directory);
  return url ? { kind: "agent", url } : openSession(id, messageId);
}

/** What holds only while its engine, or the companion, is up. */
function ofRun(overview: Overview, session: Session, engine: EngineStatus | undefined): Need[] {
  const { id, asks = [], retry, readRetry } = session;
  const found = asks.map(({ requestId, about, text, since, messageId }) =>
    needOfSession(overview, id, about, {
      id: requestId,
      what: `waits for ${about === "permission" ? "permission" : "an answer"}: ${text}`,
      since,
      cure: inAgent(engine, session, messageId),
    }),
  );
  if (retry && keepsRetrying(retry)) {
    const { attempt, reason, messageId, since } = retry;
    const what = `keeps retrying, attempt ${attempt}: ${reason}`;
    found.push(
      needOfSession(overview, id, "retrying", {
        what,
        since,
        cure: inAgent(engine, session, messageId),
      }),
    );
  }
  if (readRetry?.cause) {
    const { text, since } = readRetry.cause;
    const what = `cannot be read, so it is not being recorded. ${text}`;
    found.push(needOfSession(overview, id, "unreadable", { what, since, cure: { kind: "read again", sessionId: id } }));
  }
  return found;
}

function ofAlarm(overview: Overview, session: Session): Need[] {
  const alarm = alarmOf(session);
  // An engine that is still at work may get over the error by itself, as it does over a context that is too long.
  if (!alarm || (alarm.kind === "failed" && session.busyOn)) return [];
  const { kind, text, since, messageId } = alarm;
  const facts = { since, cure: openSession(session.id, messageId) };
  return [
    kind === "failed"
      ? needOfSession(overview, session.id, "run-failed", { ...facts, what: `the run failed: ${text}` })
      : needOfSession(overview, session.id, "unrecordable", { ...facts, what: `is not recorded in full: ${text}` }),
  ];
}

function ofPairing({ url, format, state, problem, lapsing }: EngineStatus): Need[] {
  if (!lapsing || problem === "auth") return [];
  const why = state === "ok" ? "and could not be renewed" : "unless the engine runs before then";
  return [
    need("pairing", `${agentWith(format).server?.name} at ${new URL(url).host}`, {
      id: `${url} ${lapsing.at}`,
      what: `its pairing lapses on ${day(lapsing.at)}, ${why}.`,
      since: lapsing.since,
      cure: openSettings("engines", "Pair again"),
    }),
  ];
}

export function needsOfEngines(overview: Overview): Need[] {
  const { engines, unused, troubled, companion } = overview;
  const ofSessions = troubled.flatMap((session) => {
    const engine = engines.find(({ url, state }) => url === (session.busyOn ?? session.engine) && state === "ok");
    const isHeard = engine ?? (session.busyOn === COMPANION && companion?.state === "ok");
    return [...(isHeard ? ofRun(overview, session, engine) : []), ...ofAlarm(overview, session)];
  });
  return [...ofSessions, ...[...engines, ...unused].flatMap(ofPairing)];
}
