// Decides which memories a caller may be given, and quotes them.

import { peerOf } from "../delivery/model/peer";
import { MEMORY_SERVER } from "../destinations/registry";
import { cutToTokens } from "../format/tokens";
import { iso } from "../format/units";
import { isOnServer, type Memory } from "../memories/model/memory";
import { hasWorkedInReach, isInProjectAt, isInReach, locationAt } from "../privacy/agents";
import { folderRule } from "../privacy/folder-rule";
import { exclusionOf, projectFolderOf, projectOf, type SessionLocation } from "../privacy/projects";
import { lastConnection } from "../settings/settings";
import { getSession } from "../store/core/sessions";
import { getTombstone } from "../store/core/tombstones";
import type { SessionId } from "../transcript/ids";
import { MASK } from "../transcript/placeholders";
import { escapeAttribute, escapeTags } from "../transcript/quotations";
import { isTakenBack } from "../transcript/session";
import { localTime, nameOfTurn } from "./answer";
import type { Teachers } from "./caches";
import { rankMemories } from "./rank-memories";
import { masked, mayRead, type Scope } from "./scope";

const MEMORY_TOKENS = 400;
/** How many of the latest sessions that taught a memory are tried for its citation. */
const MAX_TRIED_TO_CITE = 3;

export interface GivenMemory {
  uri: string;
  text: string;
  /** When it last changed, in ISO 8601. */
  date: string;
  /** A recent turn that taught it, and that the caller may read. */
  session?: SessionId;
  turn?: number;
}

/** The plugins name a project after its folder, so it may have memories under those names too. */
function peersAt(location: SessionLocation, { config }: Scope): string[] {
  const folders = [projectFolderOf(location, config), ...(projectOf(location, config)?.folders ?? [])];
  return [peerOf(location, config) ?? [], folders.map(MEMORY_SERVER.peerFromRoot)].flat();
}

/** The names on the server of the caller's project, and of the shared ones. */
export function peersInReach(scope: Scope): string[] {
  const { caller, config } = scope;
  const { sharedProjects } = config.settings;
  const roots = sharedProjects.length > 0 ? (config.projects ?? []).flatMap(({ root }) => root ?? []) : [];
  const shared = [...sharedProjects.map((rule) => folderRule(rule).path.replace(/(?<=.)\/$/, "")), ...roots]
    .map(locationAt)
    .filter((location) => isInReach(caller.folder, location, config) && !exclusionOf(location, config));
  return [...new Set([locationAt(caller.folder), ...shared].flatMap((location) => peersAt(location, scope)))];
}

/** One that the user forgot stays forgotten, even if the server has learned it again. */
export function isOffered(memory: Memory, peers: string[]): boolean {
  const place = MEMORY_SERVER.parseMemoryUri(memory.uri);
  if (!place || place.isFolder || place.use === "never" || memory.returned || memory.forgetting) return false;
  return isOnServer(memory) && (!place.peer || peers.includes(place.peer));
}

/** Those of the local copy that the caller's project is offered. */
export async function offeredMemories(scope: Scope): Promise<Memory[]> {
  const [connection, peers] = [lastConnection(scope.config), peersInReach(scope)];
  const copy = connection ? await scope.caches.memories(connection.destination) : [];
  return [...copy.values()].filter((memory) => isOffered(memory, peers));
}

/** Searches the local copy, and sends nothing. */
export const matchingMemories = async (scope: Scope, query: string): Promise<Memory[]> =>
  rankMemories(query, await offeredMemories(scope), scope.caches.wordsOf);

/**
 * Whether a session's memories are withheld, and whether it may be cited. A project that was made private later still
 * gets its own. `isOfProject` says that the memory is filed under a project, whose name another one could share.
 */
async function judgeOrigin(
  scope: Scope,
  id: SessionId,
  isOfProject: boolean,
): Promise<{ isWithheld: boolean; mayBeCited: boolean }> {
  const { ctx, caller, config } = scope;
  const session = await getSession(ctx.db, id);
  const tombstone = session ? undefined : await getTombstone(ctx.db, id);
  const location = session ?? { ...locationAt(tombstone?.directory ?? ""), movedFrom: tombstone?.movedFrom };
  const isPrivateElsewhere = !!exclusionOf(location, config) && !isInProjectAt(caller.folder, location, config);
  const isOfOtherProject = isOfProject && !hasWorkedInReach(caller.folder, location, config);
  const isWithheld = session
    ? isTakenBack(session) || !!session.keepLocal
    : !!(tombstone?.onServer || tombstone?.keepLocal);
  return {
    isWithheld: isWithheld || (location.directory !== "" && (isPrivateElsewhere || isOfOtherProject)),
    mayBeCited: !!session && mayRead(scope, session),
  };
}

/** Undefined if it came only from sessions that are withheld. `text` may be newer than the local copy's. */
export async function giveMemory(scope: Scope, memory: Memory, text = memory.text): Promise<GivenMemory | undefined> {
  const { uri, changedAt } = memory;
  const { sessions, wasAddedByThem } = await scope.caches.teachersOf(memory);
  const isOfProject = !!MEMORY_SERVER.parseMemoryUri(uri)?.peer;
  let [isWithheld, citation]: [boolean, Teachers["sessions"][number]?] = [wasAddedByThem];
  for (const [i, teacher] of sessions.entries()) {
    if (!isWithheld && (citation || i >= MAX_TRIED_TO_CITE)) break;
    const judged = await judgeOrigin(scope, teacher.session, isOfProject);
    isWithheld &&= judged.isWithheld;
    if (judged.mayBeCited) citation ??= teacher;
  }
  const shown = isWithheld ? "" : masked(scope, text.replace(MEMORY_SERVER.placeholder, MASK)).trim();
  // Its name is made from its text, so it can hold a secret too.
  if (!shown || masked(scope, uri) !== uri) return undefined;
  return { uri, text: cutToTokens(shown, MEMORY_TOKENS), date: iso(changedAt), ...citation };
}

/** In the form that `MemoryServer.recalledIn` reads back from a transcript. */
export function quoteMemory({ uri, text, date, session, turn = 1 }: GivenMemory): string {
  const from = session ? ` from="${escapeAttribute(nameOfTurn({ session, turn }))}"` : "";
  return `<memory uri="${escapeAttribute(uri)}" date="${localTime(date)}"${from}>\n${escapeTags(text)}\n</memory>`;
}
