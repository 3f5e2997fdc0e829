// The alerts about delivery, extraction and the memory server.

import { linkBlockerOf } from "../../delivery/model/link";
import { blockingMessageId } from "../../delivery/model/outbox-row";
import { isStoredTwice } from "../../delivery/model/vault";
import { titleOfMemory } from "../../memories/model/memory";
import { isFileBased } from "../../sources/agents";
import { hasUnknownOrigin } from "../../transcript/forks";
import type { Overview } from "../overview";
import { openSession, openSettings } from "../problem";
import { type Alert, createAlert, sessionAlert } from "./alert";

const MISMATCHES = {
  twin: "the memory server's own importer has sent it already, so it waits for your word.",
  lost: "the memory server does not match what was committed: it has lost some of its messages.",
  barren: "the memory server spoils every new place for it, so its delivery has stopped.",
  surplus: "the memory server does not match what was committed.",
};

const SEE_VAULT = openSettings("memory", "See the cure");

const blocked = (overview: Overview): Alert[] =>
  overview.postponed.flatMap((row) => {
    const { id, sessionId, failure, newest } = row;
    const messageId = blockingMessageId(row);
    if (!failure?.jammed && !messageId) return [];
    const what = failure?.jammed
      ? "the memory server's vault holds one value twice, and rejects every message that contains it."
      : `the memory server rejects one message, which holds up the rest. ${failure?.cause}`;
    const remedy =
      failure?.jammed && overview.vault.some(isStoredTwice) ? SEE_VAULT : openSession(sessionId, messageId);
    const since = failure?.since ?? newest;
    return sessionAlert(overview, sessionId, "blocked", { id: `${id} ${since}`, what, since, remedy });
  });

const mismatched = (overview: Overview): Alert[] =>
  overview.mismatched.flatMap((link) => {
    const kind = linkBlockerOf(link) ?? "surplus";
    return kind === "strangers"
      ? []
      : sessionAlert(overview, link.sessionId, "mismatch", {
          what: MISMATCHES[kind],
          since: link.mismatchSince ?? link.verified?.at ?? overview.config.installedAt,
          remedy: openSession(link.sessionId, link.verified?.missing[0]),
        });
  });

function privacyUnresolved(overview: Overview): Alert[] {
  const session = overview.privacyUnresolved && overview.sessions.get(overview.privacyUnresolved);
  if (!session) return [];
  const { id, wish, unflushedAt, activeAt } = session;
  const what = hasUnknownOrigin(session)
    ? "waits, since it begins with a copy of a session that has not been found, and may be private."
    : isFileBased(session)
      ? "waits, since its folder cannot be found, and a privacy rule may cover it."
      : "waits, since its agent has not yet said enough to tell whether a privacy rule covers it.";
  const since = wish?.at ?? unflushedAt ?? activeAt;
  return [sessionAlert(overview, id, "in-doubt", { id: "", what, since, remedy: openSession(id) })];
}

/** One alert for each session, because a retry sends the whole session again. */
function failedExtractions(overview: Overview): Alert[] {
  const latest = new Map(overview.failedCommits.toReversed().map((commit) => [commit.sessionId, commit]));
  return [...latest.values()].flatMap(({ sessionId, extraction, failedAt, at }) =>
    extraction.state === "failed" && !overview.sessions.get(sessionId)?.withdrawing
      ? sessionAlert(overview, sessionId, "extraction-failed", {
          what: `extraction failed: ${extraction.reason}`,
          since: failedAt ?? at,
          remedy: { kind: "extract again", sessionId },
        })
      : [],
  );
}

function extractionOff(overview: Overview): Alert[] {
  const { lastExtracted: commit } = overview;
  if (commit?.extraction.state !== "done" || !commit.extraction.off) return [];
  const { sessionId, destination, at } = commit;
  const what = "is archived, but extraction is switched off. Set memory.extraction_enabled in the server's ov.conf.";
  // The key names only the server, so that a user who wants extraction off dismisses the alert once.
  const found = sessionAlert(overview, sessionId, "extraction-off", {
    what,
    since: at,
    remedy: openSession(sessionId),
  });
  return [{ ...found, key: `extraction-off ${destination}` }];
}

const vaultWords = ({ vault, config }: Overview): Alert[] =>
  vault.flatMap(({ key, word, dismissed, since = config.installedAt }) => {
    const what = `took the word “${word}” for a secret, and now blanks it in every message.`;
    return word && !dismissed
      ? createAlert("vault-word", "The memory server", { id: `${key} ${since}`, what, since, remedy: SEE_VAULT })
      : [];
  });

const stoppedWithdrawals = (overview: Overview): Alert[] =>
  overview.withdrawing.flatMap(({ id, withdrawing: job }) => {
    if (job?.step !== "stopped") return [];
    const what = `${job.kind === "replace" ? "replacing it" : "taking it back"} has stopped, and needs your word.`;
    return sessionAlert(overview, id, "withdrawal-stopped", {
      id: job.id,
      what,
      since: job.at,
      remedy: openSession(id),
    });
  });

const returned = (overview: Overview): Alert[] =>
  overview.returned.map((memory) => {
    const { uri, returned: { at = 0 } = {} } = memory;
    const what = "a memory that you forgot is back.";
    return createAlert("memory-returned", titleOfMemory(memory), {
      id: `${uri} ${at}`,
      what,
      since: at,
      remedy: { kind: "memory", uri },
    });
  });

export const deliveryAlerts = (overview: Overview): Alert[] =>
  [
    blocked,
    mismatched,
    privacyUnresolved,
    failedExtractions,
    extractionOff,
    vaultWords,
    stoppedWithdrawals,
    returned,
  ].flatMap((find) => find(overview));
