// Finds the memories that a recall chooses from: on the server if the query may be sent, and otherwise in the local copy.

import { RECALL_LIMIT_MS, type RecallRequest } from "../connection/agent-protocol";
import { errorMessage, RequestFailure } from "../connection/failure";
import { MEMORY_SERVER } from "../destinations/registry";
import type { Memory } from "../memories/model/memory";
import { refreshMemories } from "../memories/refresh";
import type { Connection } from "../settings/settings";
import { readMemoryStatus } from "../store/core/meta";
import { nextCommitCheck, untracedCommits } from "../store/delivery/commits";
import { readMemorySync } from "../store/memories/memories";
import type { Session } from "../transcript/session";
import { isOffered, matchingMemories, offeredMemories, peersInReach } from "./memories";
import { queryOf } from "./query";
import { isProjectPrivate, type Scope } from "./scope";

/** This leaves time to start the hook, and to fall back on the local copy. */
const SERVER_LIMIT_MS = 0.7 * RECALL_LIMIT_MS;

export interface Candidate {
  memory: Memory;
  /** The server's text, which may be newer than the local copy's. */
  text?: string;
}

export interface Search {
  /** For the prompt, best first. */
  matches: Candidate[];
  /** For a session's start. */
  standing: Candidate[];
  how: string;
}

function withinLimit<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new RequestFailure("failed", "The server is slow")), SERVER_LIMIT_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function askServer(scope: Scope, connection: Connection, query: string): Promise<Candidate[]> {
  const { ctx, caches } = scope;
  const [{ destination }, peers] = [connection, peersInReach(scope)];
  const [hits, copy] = await Promise.all([
    ctx.destination(connection).then((server) => server.search(query, peers)),
    caches.memories(destination),
  ]);
  return hits.flatMap(({ uri, text, score }) => {
    // One that the local copy lacks has just been learned.
    const memory = copy.get(uri) ?? { destination, uri, text, trailer: "", changedAt: ctx.now(), listedAt: ctx.now() };
    return score >= MEMORY_SERVER.minScore && isOffered(memory, peers) ? { memory, text: text || undefined } : [];
  });
}

/** A user often starts a session right after ending another, whose memories the local copy does not have yet. */
async function catchUpWithExtractions({ ctx }: Scope, connection: Connection): Promise<void> {
  const [sync, checkAt, untraced] = await Promise.all([
    readMemorySync(ctx.db, connection.destination),
    nextCommitCheck(ctx.db),
    untracedCommits(ctx.db, connection.destination, 1),
  ]);
  if (sync?.at && !sync.stale && !sync.progress && checkAt === undefined && untraced.length === 0) return;
  await withinLimit(refreshMemories(ctx, connection));
}

/** What holds for any work comes first, and then what the project has learned. Each is newest first. */
async function standingMemories(scope: Scope): Promise<Candidate[]> {
  const newestFirst = (await offeredMemories(scope)).sort((a, b) => b.changedAt - a.changedAt);
  const placed = newestFirst.map((memory) => ({ memory, place: MEMORY_SERVER.parseMemoryUri(memory.uri) }));
  return [
    ...placed.filter(({ place }) => place?.use === "always"),
    ...placed.filter(({ place }) => place?.use !== "always" && place?.peer),
  ];
}

export async function findCandidates(scope: Scope, request: RecallRequest, session?: Session): Promise<Search> {
  const { ctx, config } = scope;
  const { connection } = config;
  const query = queryOf(scope, request, session);
  const server = connection && (await readMemoryStatus(ctx.db)).state === "ok" ? connection : undefined;
  let whyLocal = query.text ? query.whyNotSent : "there is no query";
  if (!server) whyLocal ??= "the server is not available";
  let matches: Candidate[] | undefined;
  try {
    if (server && !whyLocal) matches = await withinLimit(askServer(scope, server, query.text));
    else if (server && request.start && !isProjectPrivate(scope) && !session?.keepLocal)
      await catchUpWithExtractions(scope, server);
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    whyLocal ??= errorMessage(error);
  }
  return {
    matches: matches ?? (query.text ? await matchingMemories(scope, query.text) : []).map((memory) => ({ memory })),
    standing: request.start ? await standingMemories(scope) : [],
    how: matches ? "asked the memory server" : `used the local copy: ${whyLocal}`,
  };
}
