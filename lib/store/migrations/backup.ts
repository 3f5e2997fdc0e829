// Brings the lines of an old backup to the current version. Version 1 was written by format 1, and 4 by format 6.

import { field } from "../../connection/fields";
import type { BackupHeader, BackupLine, BackupLineOf } from "../../data/model/backup-format";
import { FALLBACK_SOURCE, isFileBased } from "../../sources/agents";
import { isLine } from "../../sources/jsonl/reader";
import { type Draft, findEntry } from "../edit/draft";
import { unrecordableIf } from "./format-1/rows";
import { upgradeCommit, upgradeSettings, upgradeTombstone, withDeletedIn } from "./format-6/rows";

/** Earlier versions were written by releases that parsed transcript files differently, and did not detect copies. */
export const isFromFormat6OrEarlier = ({ version }: BackupHeader): boolean => version < 5;

/**
 * Fills in the fields that version 1 lacks, so that the line can be validated. It had no format names, ordered
 * messages by time, and kept each part's id inside its data.
 */
export function completeLine(header: BackupHeader, line: unknown): unknown {
  if (!isFromFormat6OrEarlier(header) || !isLine(line)) return line;
  const { format } = FALLBACK_SOURCE;
  const { session, message, parts, commits } = line;
  if (isLine(session)) {
    const read = isLine(session.read) ? { format, ...session.read } : session.read;
    const unrecordable = unrecordableIf(session.secondRuntime === true);
    return { ...line, session: { format, unrecordable, ...session, read } };
  }
  if (isLine(message) && Array.isArray(parts)) {
    const withIds = parts.map((part) => ({ id: field(part, "data", "id"), ...part }));
    return { ...line, message: { format, order: message.created, ...message }, parts: withIds };
  }
  if (Array.isArray(commits)) return { ...line, commits: commits.map((commit) => ({ messageIds: [], ...commit })) };
  return line;
}

/** Applies the database's row migrations to a validated line. */
export function upgradeLine(header: BackupHeader, line: BackupLine): BackupLine {
  if (!isFromFormat6OrEarlier(header)) return line;
  if (line.kind === "tombstone") return { ...line, tombstone: upgradeTombstone(line.tombstone) };
  if (line.kind === "session") return { ...line, session: withDeletedIn(line.session) };
  return line.kind === "delivery" ? { ...line, commits: line.commits.map(upgradeCommit) } : line;
}

export function upgradeHeader(header: BackupHeader): BackupHeader {
  if (!isFromFormat6OrEarlier(header)) return header;
  return { ...header, config: { ...header.config, settings: upgradeSettings(header.config.settings) } };
}

/**
 * For a backup from a release that parsed transcript files differently. Its receipts must be extended to the text as
 * parsed now.
 */
export function noteDeliveredEarlier(
  draft: Draft,
  { sessionId, message: { id, format, state, created } }: BackupLineOf<"message">,
): void {
  const [session, entry] = [draft.sessions.get(sessionId), findEntry(draft, sessionId, id)];
  if (!session || !entry || state !== "committed" || !isFileBased({ format })) return;
  session.deliveredEarlier = { through: Math.max(created, session.deliveredEarlier?.through ?? 0) };
  entry.changed = "body";
}
