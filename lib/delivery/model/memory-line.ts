// A session's standing with the memory server, in one line.

import { plural } from "../../format/plural";
import { number } from "../../format/units";
import { isPrivate, isProgramSession, isShownAsPrivate } from "../../privacy/local";
import { isTakenBack } from "../../transcript/session";
import { type DeliveryStatus, rejectedMessageId, whyPending } from "./explain-state";

export interface MemoryLine {
  /** "problem" means that the user is needed. */
  state: "problem" | "pending" | "committed" | "private" | "not sent";
  text: string;
}

function describePrivacy({ session, config }: DeliveryStatus): string | undefined {
  if (isTakenBack(session)) return session.withdrawal?.done ? "Taken back, and private" : "Being taken back";
  if (isProgramSession(session, config)) return "Not sent: a program started this session";
  if (!isPrivate(session, config)) return undefined;
  return session.keepLocal ? "Private session" : "Private project";
}

function describeExtractions({ commits }: DeliveryStatus): string | undefined {
  const extractions = commits.map(({ extraction }) => extraction);
  const taught = new Set(
    extractions.flatMap((one) => (one.state === "done" ? one.memories.map(({ uri }) => uri) : [])),
  );
  if (extractions.some(({ state }) => state === "failed")) return "extraction failed";
  if (taught.size > 0) return `taught ${plural(taught.size, "memory", "memories")}`;
  return extractions.some(({ state }) => state === "running") ? "extracting" : undefined;
}

function describeUnsent({ session, config }: DeliveryStatus): string {
  if (session.counts.local === 0) return "Nothing to send yet";
  if (session.parentId && !config.settings.sendSubagents) return "Not sent: a subagent's session";
  return session.counts.sendable > 0 ? "Not sent: history is sent only when you ask" : "Not sent";
}

export function memoryLineOf(status: DeliveryStatus): MemoryLine {
  const { session, link, commits, outbox, config } = status;
  const { pending, committed, sendable } = session.counts;
  const privacy = describePrivacy(status);
  const parts = [
    privacy,
    committed > 0 && `${plural(committed, "message")} in memory`,
    committed > 0 && describeExtractions(status),
    link?.mismatch && "the server's copy differs",
    pending > 0 && `${number(pending)} pending: ${whyPending(status, outbox.length > 0)}`,
    committed + pending > 0 && sendable > 0 && `${number(sendable)} earlier not sent`,
    session.exposedSince !== undefined && "another writer has put it on the server",
  ];
  const text = parts.filter(Boolean).join(" · ") || describeUnsent(status);
  const hasFailed = commits.some(({ extraction }) => extraction.state === "failed");
  if (link?.mismatch || hasFailed || rejectedMessageId(status) || session.exposedSince !== undefined)
    return { state: "problem", text };
  if (pending > 0) return { state: "pending", text };
  if (isShownAsPrivate(session, config)) return { state: "private", text };
  return { state: committed > 0 ? "committed" : "not sent", text };
}
