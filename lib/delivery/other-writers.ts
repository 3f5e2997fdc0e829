// Notices when the memory server holds rows of a private session. Its plugin knows nothing of our rules, and captures all.
// The server is asked for a list of what it has. No request names a session unless this install has delivered to it.

import type { Link } from "../alignment/link";
import { isBeingRemoved } from "../alignment/withdrawal";
import { RequestFailure } from "../connection/failure";
import type { Destination, ListedSession } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { NEVER } from "../loops/loop";
import { isPrivate } from "../privacy/local";
import type { Config, Connection } from "../settings/settings";
import { editSessions } from "../store/edit";
import { linkOf } from "../store/links";
import { getMeta, readConfig, readMemoryStatus, setMeta } from "../store/meta";
import { allSessionIds, exposedSessions, getSessions, sessionsSavedSince } from "../store/sessions";
import { same } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { allRows } from "./prove";

/** A plugin writes when a turn or a session ends, and may try again later. */
const RECENT_MS = 600_000;

/** By session. A subagent that is not recorded counts with its parent. */
async function byOwner({ db }: DeliveryContext, listed: ListedSession[]): Promise<Map<SessionId, ListedSession[]>> {
  const recorded = new Set(await allSessionIds(db));
  const owned = new Map<SessionId, ListedSession[]>();
  for (const item of listed) {
    const id = MEMORY_SERVER.idsInName(item.name).find((one) => recorded.has(one));
    if (id) owned.set(id, [...(owned.get(id) ?? []), item]);
  }
  return owned;
}

/** Returns a step that looks after each activity in a private session, and at all of them as often as sessions are audited. */
export function createWriterWatch(ctx: DeliveryContext): () => Promise<number> {
  const { db } = ctx;
  /** By name, what a memory session of our own was last found to hold. */
  const known = new Map<string, { stamp: string; isForeign: boolean }>();
  let lookedAt = Number.NEGATIVE_INFINITY;

  async function isForeign(
    server: Destination,
    link: Link | undefined,
    { name, stamp }: ListedSession,
  ): Promise<boolean> {
    const memory = link && [...link.earlier, link.memory].find(({ id }) => id === name);
    if (!memory) return true;
    if (known.get(name)?.stamp !== stamp) {
      const holdings = await server.read(memory, 0);
      known.set(name, { stamp, isForeign: !!holdings && allRows(holdings).some((row) => !row.messageId) });
    }
    return !!known.get(name)?.isForeign;
  }

  async function compare(
    server: Destination,
    destination: string,
    seen: Session,
    held: ListedSession[],
  ): Promise<void> {
    const { id, foreignRows: before } = seen;
    const [link, names] = [await linkOf(db, destination, id), [] as string[]];
    for (const item of held) if (await isForeign(server, link, item)) names.push(item.name);
    if (same(names, before?.names ?? [])) return;
    await editSessions(db, [id], ctx.now(), (session, { now }) => {
      // The listing is older than a take-back that has ended since.
      if (!same(session.withdrawal, seen.withdrawal)) return;
      session.foreignRows = names.length > 0 ? { destination, names, since: before?.since ?? now } : undefined;
    });
    const message = `This session is private, but another writer has sent it to the memory server, as ${names.join(", ")}`;
    if (names.length > 0 && !before) ctx.log({ code: "session.exposed", sessionId: id, message });
  }

  /** With no sessions, looks at all. */
  async function look(connection: Connection, config: Config, only?: Session[]): Promise<void> {
    const [server, exposed] = await Promise.all([ctx.destination(connection), exposedSessions(db)]);
    const began = ctx.now();
    const owned = await byOwner(ctx, await server.listSessions());
    const all =
      only ??
      (await getSessions(db, [...owned.keys()])).filter(({ savedAt, withdrawal }) => !withdrawal || savedAt <= began);
    for (const session of new Map([...all, ...exposed].map((one) => [one.id, one])).values())
      if (isPrivate(session, config) && !isBeingRemoved(session))
        await compare(server, connection.destination, session, owned.get(session.id) ?? []);
  }

  return async () => {
    const [config, status, stored] = await Promise.all([
      readConfig(db),
      readMemoryStatus(db),
      getMeta(db, "writersChecked"),
    ]);
    const { connection, settings } = config;
    if (!connection || status.state !== "ok") return NEVER;
    const { catchUpMs, auditMs } = settings.delays;
    const wait = lookedAt + 2 * catchUpMs - ctx.elapsed();
    if (wait > 0) return ctx.now() + wait;
    const now = ctx.now();
    const { destination } = connection;
    const last = stored?.destination === destination && stored.at <= now ? stored : undefined;
    const isAllDue = !last || last.allAt + auditMs <= now;
    // Counted from the last look, so that what happened while the server was away is not missed.
    const saved = isAllDue ? [] : await sessionsSavedSince(db, last.at - RECENT_MS);
    const recent = saved.filter((session) => isPrivate(session, config));
    if (!isAllDue && recent.length === 0) return now + catchUpMs;
    lookedAt = ctx.elapsed();
    try {
      await ctx.awake(() => look(connection, config, isAllDue ? undefined : recent));
      await setMeta(db, "writersChecked", { destination, at: now, allAt: isAllDue ? now : last.allAt });
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (error.kind !== "unreachable")
        ctx.log({ code: "verify.failed", message: `Could not list the memory server's sessions: ${error.message}` });
    }
    return now + 2 * catchUpMs;
  };
}
