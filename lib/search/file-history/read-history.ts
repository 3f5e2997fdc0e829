// Lists the changes that all sessions made to one file.

import { removalReasonOf } from "../../format/shown";
import { toComparable } from "../../query/syntax";
import type { Config } from "../../settings/settings";
import type { Database } from "../../store/core/database";
import { readConfig } from "../../store/core/meta";
import { callsIn, type Edit } from "../../transcript/blocks";
import { editsIn, fullPath } from "../../transcript/files";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { discardsChanges, filesNamedBy, fitsPath } from "../../transcript/shell-commands";
import { type FoundMessage, findByFields, type ReadMessage, readFound } from "../find-messages";
import type { SessionFilter } from "../matching/open-segments";
import { type FileIdentity, identityOf } from "./file-identity";

/** What one message did to the file. */
export interface PathChange {
  session: Session;
  topSession: FoundMessage["topSession"];
  message: Message;
  /** The file's path where it was changed. */
  path: string;
  worktree: string | undefined;
  /** The agent reports a change. Otherwise a command only named the file. */
  isCertain: boolean;
  /** Only those that have a diff. */
  edits: Edit[];
  commands: string[];
  /** It ends with a command such as `git restore`, so no later commit has the changes before it. */
  discards: boolean;
  /** The position of the last call that touched the file, among the message's calls. */
  lastCall: number;
  /** Why the message is no longer part of its conversation, such as "reverted". */
  mark: string | undefined;
}

export interface FileHistory {
  /** The files that the typed path could mean, most recently changed first. */
  files: { path: string; changes: number; isCertain: boolean }[];
  /** Oldest first. There are none unless the path means one file. */
  changes: PathChange[];
  /** Every message that made a commit, oldest first. */
  commits: FoundMessage[];
  config: Config;
}

/** Accepts a path as an editor or a terminal copies it: in quotes, as a URL, or with a line's number after it. */
function toTypedPath(typed: string): string {
  const path = typed
    .trim()
    .replace(/^["'`](.*)["'`]$/, "$1")
    .replace(/^(?:file:\/\/|@|~(?=\/))|(?::\d+){1,2}$/g, "");
  return fullPath(path, "");
}

/** A whole path is preferred to the end of one, that to a piece of one, and the same case to any case. */
function filesMeantBy(typed: string, paths: string[]): string[] {
  const end = `/${typed.replace(/^\//, "")}`;
  const tests = [
    (path: string) => path === typed,
    (path: string) => path.endsWith(end),
    (path: string) => toComparable(`/${path}`).endsWith(toComparable(end)),
    (path: string) => toComparable(path).includes(toComparable(typed)),
  ];
  return tests.map((test) => paths.filter(test)).find((found) => found.length > 0) ?? [];
}

function changeOf(
  { found, session, full }: ReadMessage,
  isFile: (name: string) => boolean,
  config: Config,
): PathChange[] {
  const { directory } = session;
  const calls = callsIn(full.blocks);
  const edits = editsIn(full.blocks, directory).filter(({ file }) => isFile(file));
  const naming = calls.filter((call) => filesNamedBy(call, directory).some(isFile));
  const path = edits[0]?.file ?? naming.flatMap((call) => filesNamedBy(call, directory)).find(isFile);
  if (!path) return [];
  const lastCall = calls.findLastIndex(
    (call) => naming.includes(call) || call.edits.some(({ file }) => file && isFile(fullPath(file, directory))),
  );
  return [
    {
      session,
      topSession: found.topSession,
      message: full.message,
      path,
      worktree: identityOf(path, config).worktree,
      isCertain: edits.length > 0,
      edits: edits.filter(({ patch, before, after }) => patch || before || after),
      commands: naming.map(({ title }) => title),
      discards: naming.some((call) => call === calls[lastCall] && discardsChanges(call, directory, isFile)),
      lastCall,
      mark: removalReasonOf(full.message, session),
    },
  ];
}

/** An empty path lists every file that an agent has changed. */
export async function readFileHistory(db: Database, typedPath: string, isWanted?: SessionFilter): Promise<FileHistory> {
  const config = await readConfig(db);
  const identities = new Map<string, FileIdentity>();
  const mainPathOf = (path: string): string =>
    (identities.get(path) ?? identities.set(path, identityOf(path, config)).get(path))?.path ?? path;
  const typed = mainPathOf(toTypedPath(typedPath));
  const name = toComparable(typed.replace(/.*\//, ""));
  const mayBeMeant = (path: string): boolean => toComparable(path).includes(name);
  const [edited = [], named = [], commits = []] = await findByFields(
    db,
    config,
    [
      { field: "changed", accepts: mayBeMeant },
      { field: "named", accepts: (path) => name !== "" && (path.includes("*") || mayBeMeant(path)) },
      { field: "commit", accepts: () => name !== "" },
    ],
    isWanted,
  );
  const countsIn = (messages: FoundMessage[]): Map<string, number> => {
    const counts = new Map<string, number>();
    for (const path of messages.toReversed().flatMap(({ values }) => values.map(mainPathOf)))
      if (!path.includes("*")) counts.set(path, (counts.get(path) ?? 0) + 1);
    return counts;
  };
  // A word of a command that only looks like a path must not make an edited file's name ambiguous.
  const [files = []] = [edited, named]
    .map(countsIn)
    .map((counts, i) =>
      filesMeantBy(typed, [...counts.keys()]).map((path) => ({
        path,
        changes: counts.get(path) ?? 0,
        isCertain: i === 0,
      })),
    )
    .filter((meant) => meant.length > 0)
    .sort((a, b) => Number(b[0]?.path === typed) - Number(a[0]?.path === typed));
  const [file] = files;
  if (!file || files.length > 1 || !name) return { files, changes: [], commits, config };
  const isFile = (path: string): boolean => fitsPath(mainPathOf(path), file.path);
  const touching = [...edited, ...named].filter(({ values }) => values.some(isFile));
  const byPlace = new Map(touching.map((one) => [`${one.block.sessionId} ${one.block.from} ${one.index}`, one]));
  const distinct = [...byPlace.values()].sort((a, b) => a.created - b.created || a.index - b.index);
  const changes = (await readFound(db, distinct)).flatMap((read) => changeOf(read, isFile, config));
  return { files, changes, commits, config };
}
