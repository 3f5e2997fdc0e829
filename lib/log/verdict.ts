// The one sentence that answers "is my memory being saved, and if not, why?".

import type { Commit } from "../alignment/commit";
import { holdUpOf, type Link } from "../alignment/link";
import { blockedBy, type OutboxRow } from "../alignment/outbox-row";
import { jams, type VaultFinding } from "../alignment/vault";
import type { Advice, EngineStatus, MemoryStatus, Unpaired } from "../connection/health";
import { plural } from "../format/plural";
import type { Config } from "../settings/settings";
import type { Counts } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/records";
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
  /** A row waits for a request that may still land. */
  isWaiting: boolean;
  mismatched?: Link;
  /** A session that waits until it is known whether a privacy rule covers it. */
  inDoubt?: SessionId;
  vault: VaultFinding[];
  lastExtracted?: Commit;
  /** The first sessions that are being taken back or replaced from here. */
  withdrawing?: Session[];
  /** One whose messages wait until another install has replaced it. */
  replacedElsewhere?: SessionId;
  /** The address of a memory that the user forgot, and that is back. */
  returned?: string;
}

export type Cure =
  | { kind: "settings"; section: "engines" | "memory" | "privacy" | "data"; label: string }
  | { kind: "allow"; url: string }
  | { kind: "session"; sessionId: SessionId; messageId?: string }
  | { kind: "memory"; uri: string }
  | { kind: "resume" };

export interface Verdict extends Advice {
  level: "error" | "warn" | "info" | "ok";
  cure?: Cure;
}

export const STORAGE_FAILS =
  "Nothing new is being kept: the browser's storage is full or failing. Free some disk space.";

const MISMATCHES = {
  strangers: "Something else writes to one session's memory, so its delivery is paused.",
  lost: "The memory server does not match what was committed: it has lost messages of one session.",
  barren: "The memory server spoils every new place for one session, so its delivery has stopped.",
  surplus: "The memory server does not match what was committed for one session.",
};

const SEE_VAULT: Cure = { kind: "settings", section: "memory", label: "See the cure" };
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

function ofDelivery({ stuck, mismatched, inDoubt, vault, lastExtracted }: Overview): Verdict | undefined {
  const open = (sessionId: SessionId, messageId?: string): Cure => ({ kind: "session", sessionId, messageId });
  if (stuck?.failure?.jammed) {
    const sentence = "The memory server's vault holds one value twice, and rejects every message that contains it.";
    return { level: "error", sentence, cure: vault.some(jams) ? SEE_VAULT : open(stuck.sessionId, blockedBy(stuck)) };
  }
  if (stuck && blockedBy(stuck)) {
    return {
      level: "error",
      sentence: "The memory server rejects one message, which holds up its session.",
      cure: open(stuck.sessionId, blockedBy(stuck)),
    };
  }
  if (mismatched) {
    const sentence = MISMATCHES[holdUpOf(mismatched) ?? "surplus"];
    return { level: "error", sentence, cure: open(mismatched.sessionId, mismatched.verified?.missing[0]) };
  }
  if (stuck)
    return {
      level: "warn",
      sentence: `A delivery failed and will be tried again. ${stuck.failure?.cause}`,
      cure: open(stuck.sessionId, stuck.messageIds[0]),
    };
  if (inDoubt)
    return {
      level: "warn",
      sentence: "One session waits, since its engine has not yet said enough to tell whether a privacy rule covers it.",
      cure: open(inDoubt),
    };
  const word = vault.find((finding) => finding.word && !finding.dismissed)?.word;
  if (word)
    return {
      level: "warn",
      sentence: `The memory server took the word “${word}” for a secret, and now blanks it in every message.`,
      cure: SEE_VAULT,
    };
  if (lastExtracted?.extraction.state === "done" && lastExtracted.extraction.off)
    return { level: "warn", sentence: "Messages reach the server, but its memory extraction is switched off." };
  if (lastExtracted?.extraction.state !== "failed") return undefined;
  return {
    level: "warn",
    sentence: "Messages reach the server, but its last memory extraction failed.",
    cure: open(lastExtracted.sessionId),
  };
}

function ofWithdrawals({ withdrawing = [], replacedElsewhere, returned }: Overview): Verdict[] {
  const open = (sessionId: SessionId): Cure => ({ kind: "session", sessionId });
  const found = withdrawing.map((session): Verdict => {
    const { kind, step, failure } = session.withdrawing ?? {};
    const what = `${kind === "replace" ? "Replacing" : "Taking back"} “${titleOf(session)}”`;
    const trouble =
      step === "stopped"
        ? "has stopped, and needs your word."
        : failure && `failed, and will be tried again. ${failure}`;
    return {
      level: trouble ? "warn" : "info",
      sentence: trouble ? `${what} ${trouble}` : `${what}…`,
      cure: open(session.id),
    };
  });
  if (replacedElsewhere)
    found.push({
      level: "info",
      sentence: "One session waits until another browser has replaced it.",
      cure: open(replacedElsewhere),
    });
  if (returned)
    found.push({
      level: "warn",
      sentence: "A memory that you forgot is back.",
      cure: { kind: "memory", uri: returned },
    });
  return found;
}

/** An empty queue proves nothing: "ok" needs a live engine, a live server, and messages that were read back. */
function whenWell({ engines, memory, totals, isWaiting }: Overview): Verdict {
  if (memory.state !== "ok" || engines.some((engine) => engine.state !== "ok"))
    return { level: "info", sentence: "Connecting…" };
  if (memory.awaitsTurn)
    return { level: "info", sentence: "Recording. Another browser is delivering, and this one goes next." };
  if (isWaiting)
    return { level: "info", sentence: "Recording. One session waits to see whether an earlier request arrived." };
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
      sentence: STORAGE_FAILS,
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
    ...(config.brokenRules ?? []).map(
      ({ rule, problem }): Verdict => ({
        level: "error",
        sentence: `Delivery is paused until a privacy rule is corrected: “${rule}” ${problem}.`,
        cure: { kind: "settings", section: "privacy", label: "Correct the rule" },
      }),
    ),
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
    ...ofWithdrawals(overview),
  ];
  return found.filter((verdict) => !!verdict).sort((a, b) => RANK[a.level] - RANK[b.level])[0] ?? whenWell(overview);
}
