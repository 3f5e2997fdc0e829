// What delivery, and the memory server's work on it, need of the user.

import { holdUpOf } from "../alignment/link";
import { titleOfMemory } from "../alignment/memory";
import { blockedBy } from "../alignment/outbox-row";
import { jams } from "../alignment/vault";
import { isOfJournal } from "../sources/agents";
import { awaitsOrigin } from "../transcript/forks";
import { type Need, need, needOfSession } from "./need";
import type { Overview } from "./overview";
import { openSession, openSettings } from "./problem";

const MISMATCHES = {
  twin: "the memory server's own importer has sent it already, so it waits for your word.",
  lost: "the memory server does not match what was committed: it has lost some of its messages.",
  barren: "the memory server spoils every new place for it, so its delivery has stopped.",
  surplus: "the memory server does not match what was committed.",
};

const SEE_VAULT = openSettings("memory", "See the cure");

const blocked = (overview: Overview): Need[] =>
  overview.heldUp.flatMap((row) => {
    const { id, sessionId, failure, newest } = row;
    const messageId = blockedBy(row);
    if (!failure?.jammed && !messageId) return [];
    const what = failure?.jammed
      ? "the memory server's vault holds one value twice, and rejects every message that contains it."
      : `the memory server rejects one message, which holds up the rest. ${failure?.cause}`;
    const cure = failure?.jammed && overview.vault.some(jams) ? SEE_VAULT : openSession(sessionId, messageId);
    const since = failure?.since ?? newest;
    return needOfSession(overview, sessionId, "blocked", { id: `${id} ${since}`, what, since, cure });
  });

const mismatched = (overview: Overview): Need[] =>
  overview.mismatched.flatMap((link) => {
    const kind = holdUpOf(link) ?? "surplus";
    return kind === "strangers"
      ? []
      : needOfSession(overview, link.sessionId, "mismatch", {
          what: MISMATCHES[kind],
          since: link.mismatchSince ?? link.verified?.at ?? overview.config.installedAt,
          cure: openSession(link.sessionId, link.verified?.missing[0]),
        });
  });

function inDoubt(overview: Overview): Need[] {
  const session = overview.inDoubt && overview.sessions.get(overview.inDoubt);
  if (!session) return [];
  const { id, wish, unflushedAt, activeAt } = session;
  const what = awaitsOrigin(session)
    ? "waits, since it begins with a copy of a session that has not been found, and may be private."
    : isOfJournal(session)
      ? "waits, since its folder cannot be found, and a privacy rule may cover it."
      : "waits, since its engine has not yet said enough to tell whether a privacy rule covers it.";
  const since = wish?.at ?? unflushedAt ?? activeAt;
  return [needOfSession(overview, id, "in-doubt", { id: "", what, since, cure: openSession(id) })];
}

/** One for each session, since trying again takes all of it. */
function failedExtractions(overview: Overview): Need[] {
  const latest = new Map(overview.failedCommits.toReversed().map((commit) => [commit.sessionId, commit]));
  return [...latest.values()].flatMap(({ sessionId, extraction, failedAt, at }) =>
    extraction.state === "failed" && !overview.sessions.get(sessionId)?.withdrawing
      ? needOfSession(overview, sessionId, "extraction-failed", {
          what: `extraction failed: ${extraction.reason}`,
          since: failedAt ?? at,
          cure: { kind: "extract again", sessionId },
        })
      : [],
  );
}

function extractionOff(overview: Overview): Need[] {
  const { lastExtracted: commit } = overview;
  if (commit?.extraction.state !== "done" || !commit.extraction.off) return [];
  const { sessionId, destination, at } = commit;
  const what = "is archived, but extraction is switched off. Set memory.extraction_enabled in the server's ov.conf.";
  // A user who wants it off says so once, and not for each commit.
  const found = needOfSession(overview, sessionId, "extraction-off", { what, since: at, cure: openSession(sessionId) });
  return [{ ...found, key: `extraction-off ${destination}` }];
}

const vaultWords = ({ vault, config }: Overview): Need[] =>
  vault.flatMap(({ key, word, dismissed, since = config.installedAt }) => {
    const what = `took the word “${word}” for a secret, and now blanks it in every message.`;
    return word && !dismissed
      ? need("vault-word", "The memory server", { id: `${key} ${since}`, what, since, cure: SEE_VAULT })
      : [];
  });

const stoppedWithdrawals = (overview: Overview): Need[] =>
  overview.withdrawing.flatMap(({ id, withdrawing: job }) => {
    if (job?.step !== "stopped") return [];
    const what = `${job.kind === "replace" ? "replacing it" : "taking it back"} has stopped, and needs your word.`;
    return needOfSession(overview, id, "withdrawal-stopped", {
      id: job.id,
      what,
      since: job.at,
      cure: openSession(id),
    });
  });

const returned = (overview: Overview): Need[] =>
  overview.returned.map((memory) => {
    const { uri, returned: { at = 0 } = {} } = memory;
    const what = "a memory that you forgot is back.";
    return need("memory-returned", titleOfMemory(memory), {
      id: `${uri} ${at}`,
      what,
      since: at,
      cure: { kind: "memory", uri },
    });
  });

export const needsOfDelivery = (overview: Overview): Need[] =>
  [blocked, mismatched, inDoubt, failedExtractions, extractionOff, vaultWords, stoppedWithdrawals, returned].flatMap(
    (find) => find(overview),
  );
