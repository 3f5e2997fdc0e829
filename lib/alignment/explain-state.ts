// The reason that is shown beside a message's state.

import type { MemoryStatus } from "../connection/health";
import { localReason } from "../privacy/local";
import type { Config } from "../settings/settings";
import type { Message, Session } from "../transcript/records";
import { type Commit, describeExtraction } from "./commit";
import { isHeldUp, type Link } from "./link";
import { receiptOf } from "./message-state";
import { blockedBy, type OutboxRow } from "./outbox-row";

/** Everything that bears on one session's delivery. */
export interface Standing {
  session: Session;
  config: Config;
  memory: MemoryStatus;
  link?: Link;
  outbox: OutboxRow[];
  commits: Commit[];
}

export const blockerOf = ({ outbox }: Standing): string | undefined => outbox[0] && blockedBy(outbox[0]);

/** Why a session's pending messages wait. `queued` says whether those in question are in the outbox. */
export function whyPending(standing: Standing, queued: boolean): string {
  const { config, memory, link, outbox, session } = standing;
  if (!config.connection) return "no memory server connected";
  if (config.settings.paused) return "delivery is paused";
  if (memory.state === "down")
    return memory.problem === "auth" ? "the server refuses the key" : "waiting for the memory server";
  if (link && isHeldUp(link)) return "blocked by another writer";
  if (blockerOf(standing)) return "blocked by a rejected message";
  if (!queued) return session.wish && session.unreadSince ? "waiting for the engine" : "waiting for a flush";
  const retryAt = outbox[0]?.failure?.retryAt;
  return retryAt ? `retrying at ${new Date(retryAt).toLocaleTimeString()}` : "sending";
}

export function explainState(message: Message, standing: Standing): string {
  const { session, config, commits, outbox, link } = standing;
  if (message.state === "local") return localReason(message, session, config) ?? "";
  if (message.state === "committed") {
    const receipt = receiptOf(message, config);
    const commit = commits.find(
      ({ memory, archive }) => memory.id === receipt?.memoryId && archive === receipt.archive,
    );
    return commit ? describeExtraction(commit.extraction) : "archived";
  }
  if (message.unfinished) return "streaming";
  if (blockerOf(standing) === message.id) return "the server rejects it";
  if (link?.verified?.missing.includes(message.id)) return "missing on the server";
  return whyPending(
    standing,
    outbox.some((row) => row.messageIds.includes(message.id)),
  );
}
