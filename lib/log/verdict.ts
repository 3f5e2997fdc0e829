// The one sentence that answers "is my memory being saved, and if not, why?".

import type { Commit } from "../alignment/commit";
import { isHeldUp, type Link } from "../alignment/link";
import { blockedBy, type OutboxRow } from "../alignment/outbox-row";
import type { Advice, EngineStatus, MemoryStatus, Unpaired } from "../connection/health";
import { plural } from "../format/plural";
import type { Config } from "../settings/settings";
import type { Counts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import { memoryAdvice } from "./cures";
import { engineAdvice, FIRST_ADVICE, isUntouchedDefault, unpairedAdvice } from "./engines";

export interface Overview {
  config: Config;
  totals: Counts;
  /** Those in the settings, less the `unused`, which the user does not run. */
  engines: EngineStatus[];
  unused: EngineStatus[];
  unpaired: Unpaired[];
  memory: MemoryStatus;
  storageProblem?: string;
  oldestPending?: number;
  /** A row that is blocked, or else one that has failed. */
  stuck?: OutboxRow;
  mismatched?: Link;
  lastExtracted?: Commit;
}

export type Cure =
  | { kind: "settings"; section: "engines" | "memory" | "data"; label: string }
  | { kind: "allow"; url: string }
  | { kind: "session"; sessionId: SessionId; messageId?: string }
  | { kind: "resume" };

export interface Verdict extends Advice {
  level: "error" | "warn" | "info" | "ok";
  cure?: Cure;
}

const ENTER_LINK: Cure = { kind: "settings", section: "engines", label: "Enter the link" };

function ofEngine(status: EngineStatus, othersWork: boolean): Verdict {
  const { url, problem = "unreachable" } = status;
  const advice = engineAdvice(status);
  if (isUntouchedDefault(status)) return { level: "warn", ...FIRST_ADVICE, cure: ENTER_LINK };
  if (problem === "permission") return { level: "error", ...advice, cure: { kind: "allow", url } };
  if (problem !== "unreachable")
    return { level: "error", ...advice, cure: { kind: "settings", section: "engines", label: "Open settings" } };
  return {
    level: "warn",
    ...advice,
    ...(othersWork && { sentence: `The engine at ${new URL(url).host} does not answer.` }),
  };
}

function ofMemory({
  config: { connection },
  memory: { state, problem = "unreachable" },
}: Overview): Verdict | undefined {
  if (!connection || state !== "down") return undefined;
  const advice = memoryAdvice(connection.url, problem);
  if (problem === "permission") return { level: "error", ...advice, cure: { kind: "allow", url: connection.url } };
  return {
    level: "error",
    ...advice,
    cure: advice.command ? undefined : { kind: "settings", section: "memory", label: "Open settings" },
  };
}

function ofDelivery({ stuck, mismatched, lastExtracted }: Overview): Verdict | undefined {
  const open = (sessionId: SessionId, messageId?: string): Cure => ({ kind: "session", sessionId, messageId });
  if (stuck && blockedBy(stuck)) {
    return {
      level: "error",
      sentence: "The memory server rejects one message, which holds up its session.",
      cure: open(stuck.sessionId, blockedBy(stuck)),
    };
  }
  if (mismatched) {
    const sentence = isHeldUp(mismatched)
      ? "Something else writes to one session's memory, so its delivery is paused."
      : "The memory server does not match what was committed for one session.";
    return { level: "error", sentence, cure: open(mismatched.sessionId, mismatched.verified?.missing[0]) };
  }
  if (stuck)
    return {
      level: "warn",
      sentence: `A delivery failed and will be tried again. ${stuck.failure?.cause}`,
      cure: open(stuck.sessionId, stuck.messageIds[0]),
    };
  if (lastExtracted?.extraction.state !== "failed") return undefined;
  return {
    level: "warn",
    sentence: "Messages reach the server, but its last memory extraction failed.",
    cure: open(lastExtracted.sessionId),
  };
}

/** An empty queue proves nothing: "ok" needs a live engine, a live server, and messages that were read back. */
function whenWell({ engines, memory, totals }: Overview): Verdict {
  if (memory.state !== "ok" || engines.some((engine) => engine.state !== "ok"))
    return { level: "info", sentence: "Connecting…" };
  if (totals.committed > 0)
    return { level: "ok", sentence: `Recording, with ${plural(totals.committed, "message")} read back from memory.` };
  return {
    level: "info",
    sentence: "Recording. Nothing has been committed yet: a session is flushed when its tab closes or it goes idle.",
  };
}

const RANK = { error: 0, warn: 1, info: 2, ok: 3 };

export function verdictOf(overview: Overview): Verdict {
  const { config, engines, unpaired, storageProblem } = overview;
  const someWork = engines.some((engine) => engine.state === "ok");
  const found: (Verdict | false | undefined)[] = [
    storageProblem !== undefined && {
      level: "error",
      sentence: "Nothing new is being kept: the browser's storage is full or failing. Free some disk space.",
      cure: { kind: "settings", section: "data", label: "See storage" },
    },
    ...unpaired.map((service): Verdict => ({ level: "warn", ...unpairedAdvice(service), cure: ENTER_LINK })),
    engines.length === 0 && {
      level: "warn",
      sentence: "Nothing is being recorded: no engine is set.",
      cure: { kind: "settings", section: "engines", label: "Add an engine" },
    },
    // The one that was heard last is the one that the user runs.
    ...engines
      .filter((engine) => engine.state === "down")
      .sort((a, b) => (b.heardAt ?? 0) - (a.heardAt ?? 0))
      .map((engine) => ofEngine(engine, someWork)),
    !config.settings.paused && ofMemory(overview),
    !config.connection && {
      level: "info",
      sentence: "Messages are kept in this browser, and reach memory once you connect a server.",
      cure: { kind: "settings", section: "memory", label: "Set up memory" },
    },
    config.settings.paused && {
      level: "warn",
      sentence: "Delivery is paused. Messages are kept here.",
      cure: { kind: "resume" },
    },
    ofDelivery(overview),
  ];
  return found.filter((verdict) => !!verdict).sort((a, b) => RANK[a.level] - RANK[b.level])[0] ?? whenWell(overview);
}
