// The rows of format 6 that differ from the current ones. The database's migration and the restore of an old backup
// both use these. Every page loads this file, so it must not import the interpreters.

import type { Commit } from "../../../delivery/model/commit";
import { untracedIf } from "../../../delivery/model/commit";
import { LEVELS, LOG_SOURCES } from "../../../log/codes";
import { tokensIn } from "../../../query/syntax";
import type { Settings } from "../../../settings/settings";
import type { Session } from "../../../transcript/session";
import type { Tombstone } from "../../../transcript/tombstone";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * Format 6 did not record who removed a session. It pruned up to the session's last change and deleted up to the time
 * of deletion, which tells the two apart. Ids that are UUIDs become copy keys, because copies keep them.
 */
export const upgradeTombstone = (tombstone: Tombstone): Tombstone => ({
  ...tombstone,
  pruned: tombstone.through <= tombstone.updated,
  signs: [...(tombstone.signs ?? []), ...tombstone.messageIds.filter((id) => UUID.test(id))],
});

/** Format 1 did not record which format's engine had deleted a session, and format 6 left those rows as they were. */
export const withDeletedIn = <Row extends Pick<Session, "format" | "deletedAt" | "deletedIn">>(session: Row): Row =>
  session.deletedAt && session.format && !session.deletedIn ? { ...session, deletedIn: [session.format] } : session;

/** Format 1 did not flag failed extractions, or record origins. Its extractions are the ones without a time. */
export function upgradeCommit(commit: Commit): Commit {
  const { extraction, failedAt, at } = commit;
  if (extraction.state === "failed" && failedAt === undefined) return { ...commit, failedAt: at };
  return extraction.state === "done" && !extraction.at ? { ...commit, untraced: untracedIf(extraction) } : commit;
}

/** The keys whose value is one of a few words. Format 6 also accepted those words with an "s" or "ing" added. */
const FILTER_WORDS = new Map<string, readonly string[]>([
  ["level", LEVELS],
  ["source", LOG_SOURCES],
]);

/** Format 6 also accepted an age with its unit spelled out, such as `2hours`. */
const upgradeAge = (age: string): string => age.replace(/^([\d.]+[smhdw])(?:ec|in|r|our|ay|eek)?s?$/i, "$1");

function upgradeFilterValue(key: string, value: string): string {
  if (key === "since" || key === "before") return upgradeAge(value);
  return FILTER_WORDS.get(key)?.find((word) => [`${word}s`, `${word}ing`].includes(value.toLowerCase())) ?? value;
}

function upgradeFilterText(text: string): string {
  return tokensIn(text)
    .flatMap(({ key = "", items }) => items.map((item) => ({ ...item, key: key.toLowerCase() })))
    .reduceRight((result, { key, from, to }) => {
      const values = text.slice(from, to).replace(/[\w.]+/g, (value) => upgradeFilterValue(key, value));
      return result.slice(0, from) + values + result.slice(to);
    }, text);
}

function upgradeSavedFilter(query: string): string {
  const params = new URLSearchParams(query);
  const [text, range] = [params.get("q"), params.get("range")];
  if (text) params.set("q", upgradeFilterText(text));
  if (range) params.set("range", upgradeAge(range));
  return String(params);
}

/** Format 1 had neither `savedFilters` nor `peers`. */
export function upgradeSettings<Stored extends Partial<Settings>>(settings: Stored): Stored {
  return {
    ...settings,
    savedFilters: settings.savedFilters?.map(({ name, query }) => ({ name, query: upgradeSavedFilter(query) })) ?? [],
    // A project's name in a non-Latin script was saved as a dash, which all such projects would share.
    peers: settings.peers?.filter(({ name }) => /\w/.test(name)) ?? [],
  };
}
