// After a take-back or a replacement, searches everything that the server returns for the session, its subagents and
// its memories, and reports what is left. It only reads, and never sends a secret as a search query.

import { RequestFailure, undefinedOn } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Commit } from "../delivery/model/commit";
import type { Destination, MemorySession } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { plural } from "../format/plural";
import { NEVER } from "../jobs/loop";
import { isOnServer } from "../memories/model/memory";
import { refreshMemories } from "../memories/refresh";
import type { Connection, Delays } from "../settings/settings";
import { readConfig, readMemoryStatus } from "../store/core/meta";
import { getSessions, nextRemovalCheck, sessionsWithRemovalCheck, sessionWithSubagents } from "../store/core/sessions";
import { commitsOf } from "../store/delivery/commits";
import { editSessions } from "../store/edit/edit";
import { changesFrom, historyOfMemory, memoriesOf, readMemorySync } from "../store/memories/memories";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import { isTakenBack } from "../transcript/session";
import type { Leftover, RemovalCheck } from "../transcript/withdrawal";
import { isWithdrawalRunning } from "./model/withdrawal";
import { MAX_EXTRACTION_MS } from "./prepare";
import { containsSecret, filesOf, secretsSent } from "./secrets";

interface RemovalSearch {
  ctx: DeliveryContext;
  server: Destination;
  destination: string;
  /** The session first, and then its subagents. */
  family: Session[];
  /** The memory sessions that the server lists for those sessions. */
  listed: { memory: MemorySession; sessionId: SessionId }[];
  secrets: string[];
}

const containsAnySecret = ({ secrets }: RemovalSearch, text = ""): boolean =>
  secrets.some((value) => containsSecret(text, value));

async function inFiles(scope: RemovalSearch, isTakeBack: boolean): Promise<Leftover[]> {
  const left: Leftover[] = [];
  for (const { memory, sessionId } of scope.listed) {
    if (isTakeBack) left.push({ kind: "rows", where: `The memory session ${memory.id}`, sessionId });
    for await (const { path, text } of filesOf(scope.server, scope.secrets.length > 0 ? [memory] : []))
      if (containsAnySecret(scope, text)) left.push({ kind: "secret", where: `The file ${path}`, sessionId });
  }
  return left;
}

/** Each extraction that changes a memory quotes the memory in a file beside its own archive. */
async function inOtherExtractions(scope: RemovalSearch, uri: string): Promise<Leftover[]> {
  const { ctx, server, destination, family } = scope;
  const left: Leftover[] = [];
  for (const { text, before, origins } of await historyOfMemory(ctx.db, destination, uri)) {
    for (const { sessionId, memoryId, archive } of containsAnySecret(scope, `${text}\n${before}`) ? origins : []) {
      if (family.some(({ id }) => id === sessionId)) continue;
      const extraction = await undefinedOn("not-found", server.extraction(await server.locate(memoryId), archive));
      if (extraction?.state === "done" && containsAnySecret(scope, JSON.stringify(extraction.memories)))
        left.push({
          kind: "secret",
          where: `The record of the extraction of archive ${archive} of ${memoryId}`,
          sessionId,
        });
    }
  }
  return left;
}

async function inMemories(scope: RemovalSearch, isTakeBack: boolean): Promise<Leftover[]> {
  const { ctx, destination, family } = scope;
  const changes = (await Promise.all(family.map(({ id }) => changesFrom(ctx.db, destination, id)))).flat();
  const changed = new Set(changes.map(({ uri }) => uri));
  const left: Leftover[] = [];
  for (const memory of await memoriesOf(ctx.db, destination)) {
    const { uri: memoryUri, text, trailer } = memory;
    const [where, hasSecret] = [
      `The memory ${MEMORY_SERVER.memoryLabel(memoryUri)}`,
      containsAnySecret(scope, text + trailer),
    ];
    if (isOnServer(memory) && (hasSecret || (isTakeBack && changed.has(memoryUri))))
      left.push({ kind: hasSecret ? "secret" : "kept", where, memoryUri });
    if (scope.secrets.length > 0 && (hasSecret || changed.has(memoryUri)))
      left.push(...(await inOtherExtractions(scope, memoryUri)));
  }
  return left;
}

async function inVault(scope: RemovalSearch, isTakeBack: boolean): Promise<Leftover[]> {
  const { server, family } = scope;
  const left: Leftover[] = [];
  for (const owner of await server.vault.owners()) {
    const isOwn = MEMORY_SERVER.idsInName(owner).some((id) => family.some((session) => session.id === id));
    if (!isOwn && scope.secrets.length === 0) continue;
    const values = (await server.vault.valuesOf(owner)).map(({ value }) => value);
    if (isOwn && isTakeBack && values.length > 0)
      left.push({
        kind: "kept",
        where: `${plural(values.length, "entry", "entries")} in the vault of ${owner}, which other sessions use`,
      });
    else if (!isTakeBack && values.some((value) => containsAnySecret(scope, value)))
      left.push({ kind: "secret", where: `The vault of ${owner}` });
    else if (isOwn && (await server.vault.historyOf(owner)).some((value) => containsAnySecret(scope, value)))
      left.push({ kind: "secret", where: `The history of the vault of ${owner}` });
  }
  return left;
}

/** Undefined while an extraction is running, because that may still quote what was removed. */
async function findLeftovers(
  ctx: DeliveryContext,
  connection: Connection,
  session: Session,
): Promise<Leftover[] | undefined> {
  const [{ db }, { destination }] = [ctx, connection];
  const [server, family] = await Promise.all([
    ctx.destination(connection),
    sessionWithSubagents(db, session.id).then((ids) => getSessions(db, ids)),
  ]);
  for (const member of family) {
    const commits = await commitsOf(db, destination, member.id);
    const isRunning = ({ extraction, at, untraced }: Commit): boolean =>
      !!untraced || (extraction.state === "running" && at + MAX_EXTRACTION_MS > ctx.now());
    if (commits.some(isRunning) || isWithdrawalRunning(member, destination)) return undefined;
  }
  await refreshMemories(ctx, connection);
  const problem = (await readMemorySync(db, destination))?.problem;
  if (problem) throw new RequestFailure("failed", problem);

  const scope: RemovalSearch = { ctx, server, destination, family, listed: [], secrets: [] };
  for (const { name } of await server.listSessions()) {
    const sessionId = MEMORY_SERVER.idsInName(name).find((id) => family.some((member) => member.id === id));
    if (sessionId) scope.listed.push({ memory: await server.locate(name), sessionId });
  }
  for (const { id } of family) {
    const memories = scope.listed.flatMap(({ memory, sessionId }) => (sessionId === id ? memory : []));
    scope.secrets.push(...(await secretsSent(ctx, server, id, memories)));
  }
  const left: Leftover[] = [];
  for (const search of [inFiles, inMemories, inVault]) left.push(...(await search(scope, isTakenBack(session))));
  return [...new Map(left.map((one) => [one.where, one])).values()];
}

async function checkOne(ctx: DeliveryContext, connection: Connection, session: Session, delays: Delays): Promise<void> {
  const { id, removalCheck: before } = session;
  const save = (check: Partial<RemovalCheck>): Promise<unknown> =>
    editSessions(ctx.db, [id], ctx.now(), (stored) => {
      // Another check may have been requested meanwhile.
      if (stored.removalCheck && stored.removalCheck.at === before?.at)
        stored.removalCheck = { ...stored.removalCheck, failure: undefined, ...check };
    });
  try {
    const left = await findLeftovers(ctx, connection, session);
    const now = ctx.now();
    if (!left) return void (await save({ at: now + delays.extractionMs }));
    const places = left.filter(({ kind }) => kind === "secret").map(({ where }) => where);
    await save({
      at: left.some(({ kind }) => kind !== "kept") ? now + delays.auditMs : undefined,
      result: { at: now, since: before?.result?.since ?? now, left },
    });
    if (places.length > 0 && !before?.result)
      ctx.log({
        code: "withdrawal.incomplete",
        sessionId: id,
        message: `A secret is left on the server: ${places.join("; ")}`,
      });
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    await save({ at: ctx.now() + delays.retryMaxMs, failure: error.message });
  }
}

export async function removalCheckStep(ctx: DeliveryContext): Promise<number> {
  const { connection, settings } = await readConfig(ctx.db);
  if (!connection || (await readMemoryStatus(ctx.db)).state !== "ok") return NEVER;
  const session = await nextRemovalCheck(ctx.db, connection.destination);
  const at = session?.removalCheck?.at ?? NEVER;
  // A time further ahead than any delay was stored before the clock was set back.
  const isAhead =
    at > ctx.now() + Math.max(settings.delays.auditMs, settings.delays.retryMaxMs, settings.delays.extractionMs);
  if (!session || (at > ctx.now() && !isAhead)) return at;
  await ctx.keepAwake(() => checkOne(ctx, connection, session, settings.delays));
  return 0;
}

/** Without an id, applies to every session with leftovers. That is used after the user changes a memory. */
export async function checkRemovalSoon({ db, now }: DeliveryContext, id?: SessionId): Promise<void> {
  const ids = id ? [id] : (await sessionsWithRemovalCheck(db)).map((session) => session.id);
  await editSessions(db, ids, now(), ({ removalCheck }, draft) => removalCheck && (removalCheck.at = draft.now));
}
