// Detects when the memory server has rows of a private session. That happens because the server's own plugin ignores
// our privacy rules. To avoid revealing session ids, we ask for the server's list, and name only sessions that we
// delivered.

import { RequestFailure } from "../connection/failure";
import type { Destination, ListedSession } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { NEVER } from "../jobs/loop";
import { isPrivate } from "../privacy/local";
import type { Config, Connection } from "../settings/settings";
import { getMeta, readConfig, readMemoryStatus, setMeta } from "../store/core/meta";
import { allSessionIds, exposedSessions, getSessions, sessionsSavedSince } from "../store/core/sessions";
import { linkOf } from "../store/delivery/links";
import { editSessions } from "../store/edit/edit";
import { isSameJson } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/session";
import { isBeingRemoved } from "../withdrawal/model/withdrawal";
import type { DeliveryContext } from "./context";
import type { Link } from "./model/link";
import { allRows } from "./prove";

/** A plugin writes when a turn or a session ends, and may retry later. */
const RECENT_MS = 600_000;

/** Groups memory sessions by recorded session. A subagent that is not recorded is grouped with its parent. */
async function groupBySession(
  { db }: DeliveryContext,
  listed: ListedSession[],
): Promise<Map<SessionId, ListedSession[]>> {
  const recorded = new Set(await allSessionIds(db));
  const owned = new Map<SessionId, ListedSession[]>();
  for (const item of listed) {
    const id = MEMORY_SERVER.idsInName(item.name).find((one) => recorded.has(one));
    if (id) owned.set(id, [...(owned.get(id) ?? []), item]);
  }
  return owned;
}

/**
 * Returns a step that checks private sessions with recent activity, and all private sessions once per audit interval.
 */
export function createOtherWriterCheck(ctx: DeliveryContext): () => Promise<number> {
  const { db } = ctx;
  /** For each of our own memory sessions, by name: whether it had foreign rows when it was last read. */
  const known = new Map<string, { stamp: string; isForeign: boolean }>();
  let checkedAt = Number.NEGATIVE_INFINITY;

  async function isForeign(
    server: Destination,
    link: Link | undefined,
    { name, stamp }: ListedSession,
  ): Promise<boolean> {
    const memory = link && [...link.earlier, link.memory].find(({ id }) => id === name);
    if (!memory) return true;
    if (known.get(name)?.stamp !== stamp) {
      const contents = await server.read(memory, 0);
      known.set(name, { stamp, isForeign: !!contents && allRows(contents).some((row) => !row.messageId) });
    }
    return !!known.get(name)?.isForeign;
  }

  async function compare(
    server: Destination,
    destination: string,
    seen: Session,
    listed: ListedSession[],
  ): Promise<void> {
    const { id, foreignRows: before } = seen;
    const [link, names] = [await linkOf(db, destination, id), [] as string[]];
    for (const item of listed) if (await isForeign(server, link, item)) names.push(item.name);
    if (isSameJson(names, before?.names ?? [])) return;
    await editSessions(db, [id], ctx.now(), (session, { now }) => {
      // A take-back has finished since the server's list was read, so the list is out of date.
      if (!isSameJson(session.withdrawal, seen.withdrawal)) return;
      session.foreignRows = names.length > 0 ? { destination, names, since: before?.since ?? now } : undefined;
    });
    const message = `This session is private, but another writer has sent it to the memory server, as ${names.join(", ")}`;
    if (names.length > 0 && !before) ctx.log({ code: "session.exposed", sessionId: id, message });
  }

  /** Checks `only` these sessions, or all of them. */
  async function check(connection: Connection, config: Config, only?: Session[]): Promise<void> {
    const [server, exposed] = await Promise.all([ctx.destination(connection), exposedSessions(db)]);
    const began = ctx.now();
    const owned = await groupBySession(ctx, await server.listSessions());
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
    const wait = checkedAt + 2 * catchUpMs - ctx.elapsed();
    if (wait > 0) return ctx.now() + wait;
    const now = ctx.now();
    const { destination } = connection;
    const last = stored?.destination === destination && stored.at <= now ? stored : undefined;
    const isAllDue = !last || last.allAt + auditMs <= now;
    // Measured from the last check, so that activity while the server was down is not missed.
    const saved = isAllDue ? [] : await sessionsSavedSince(db, last.at - RECENT_MS);
    const recent = saved.filter((session) => isPrivate(session, config));
    if (!isAllDue && recent.length === 0) return now + catchUpMs;
    checkedAt = ctx.elapsed();
    try {
      await ctx.keepAwake(() => check(connection, config, isAllDue ? undefined : recent));
      await setMeta(db, "writersChecked", { destination, at: now, allAt: isAllDue ? now : last.allAt });
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      if (error.kind !== "unreachable")
        ctx.log({ code: "verify.failed", message: `Could not list the memory server's sessions: ${error.message}` });
    }
    return now + 2 * catchUpMs;
  };
}
