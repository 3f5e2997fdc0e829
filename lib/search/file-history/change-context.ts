// Finds what led to a change of a file, and the commit that followed it.

import type { Config } from "../../settings/settings";
import type { Database } from "../../store/core/database";
import { promptBefore } from "../../store/core/message-ranges";
import { callsIn } from "../../transcript/blocks";
import { commitsIn, type GitCommit } from "../../transcript/commits";
import { fullPath } from "../../transcript/files";
import type { SessionId } from "../../transcript/ids";
import { isWithin } from "../../transcript/project";
import { commandsOf, fitsPath, gitCommandOf } from "../../transcript/shell-commands";
import { type FoundMessage, type ReadMessage, readFound } from "../find-messages";
import { identityOf } from "./file-identity";
import type { FileHistory, PathChange } from "./read-history";

/** How many of the commits after a change are looked at: those of its own session, and those of others. */
const COMMITS_READ = { own: 5, others: 3 };

export interface ChangeContext {
  /** The first line of the turn's prompt. */
  prompt: string | undefined;
  commit: (Pick<GitCommit, "hash" | "subject"> & { sessionId: SessionId; messageId: string }) | undefined;
}

type Inclusion = "named" | "possible" | "left out";

/** What the call that made a commit shows about whether the file is in it. */
function inclusionOf(
  { call }: GitCommit,
  directory: string,
  { path, worktree }: PathChange,
  config: Config,
): Inclusion {
  const gits = commandsOf(call, directory).flatMap((command) => gitCommandOf(command) ?? []);
  const commit = gits.find(({ args }) => args[0] === "commit");
  if (!commit || identityOf(commit.folder, config).worktree !== worktree) return "left out";
  if (!isWithin(path, commit.folder) && !isWithin(commit.folder, directory)) return "left out";
  const adds = gits.filter(({ args }) => args[0] === "add");
  const added = adds.flatMap(({ args, folder }) =>
    args.slice(1).flatMap((arg) => (arg.startsWith("-") ? [] : fullPath(arg, folder))),
  );
  if (added.includes(path) || call.output.split(/\s+/).some((word) => word && fullPath(word, commit.folder) === path))
    return "named";
  const takesAll = added.length === 0 || commit.args.some((arg) => /^(?:-[a-z]*a[a-z]*|--all)$/.test(arg));
  return takesAll || added.some((name) => isWithin(path, name) || fitsPath(name, path)) ? "possible" : "left out";
}

/** A commit in another session counts only if it names the file, because the user may have committed in between. */
function commitAfter(
  change: PathChange,
  { found, session, full }: ReadMessage,
  config: Config,
): ChangeContext["commit"] {
  const isSameMessage = session.id === change.session.id && full.message.id === change.message.id;
  const calls = callsIn(full.blocks).slice(isSameMessage ? Math.max(0, change.lastCall) : 0);
  const enough: Inclusion[] = found.topSession === change.topSession ? ["named", "possible"] : ["named"];
  const commit = commitsIn(full.blocks).find(
    (one) => calls.includes(one.call) && enough.includes(inclusionOf(one, session.directory, change, config)),
  );
  return commit && { hash: commit.hash, subject: commit.subject, sessionId: session.id, messageId: full.message.id };
}

export async function readChangeContext(
  db: Database,
  history: FileHistory,
  change: PathChange,
): Promise<ChangeContext> {
  const { session, message, topSession, mark } = change;
  const discarding = history.changes
    .slice(history.changes.indexOf(change))
    .find((other) => other.discards && other.worktree === change.worktree);
  const until = discarding?.message.created ?? Number.POSITIVE_INFINITY;
  const later = mark ? [] : history.commits.filter(({ created }) => created >= message.created && created < until);
  const nextChange = history.changes.find(
    (other) => other.isCertain && other.topSession !== topSession && other.message.created > message.created,
  );
  const isOwn = (commit: FoundMessage): boolean => commit.topSession === topSession;
  const isBeforeNextChange = ({ created }: FoundMessage): boolean =>
    !nextChange || created < nextChange.message.created;
  const candidates = [
    ...later.filter(isOwn).slice(0, COMMITS_READ.own),
    ...later.filter((commit) => !isOwn(commit) && isBeforeNextChange(commit)).slice(0, COMMITS_READ.others),
  ].sort((a, b) => a.created - b.created);
  const prompt = (await promptBefore(db, session.id, message))?.preview;
  for (const candidate of candidates) {
    const [read] = await readFound(db, [candidate]);
    const commit = read && commitAfter(change, read, history.config);
    if (commit) return { prompt, commit };
  }
  return { prompt, commit: undefined };
}
