// Keeps the companion running while the browser permits it, and records what it tells. Its connection keeps the
// background awake. All that is held here is told again on the next connection.

import { backoff } from "../connection/backoff";
import { type CompanionProblem, type CompanionStatus, problemFrom } from "../connection/companion-status";
import { describe } from "../connection/failure";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { folderRule } from "../privacy/folder-rule";
import { isOfJournal } from "../sources/agents";
import { type Companion, CompanionGone, connectCompanion, type Port, type PortListener } from "../sources/companion";
import { type Notice, PROTOCOL, type Run } from "../sources/companion-protocol";
import { sourceOf } from "../sources/registry";
import { dropCursor, dropCursors, seenFiles } from "../store/cursors";
import { isStorageError } from "../store/database";
import { endUnread } from "../store/journals";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/meta";
import { sessionsSavedSince } from "../store/sessions";
import { same } from "../transcript/digest";
import { foldersOf } from "../transcript/records";
import { noteRuns } from "./companion-runs";
import { createFileQueue } from "./file-queue";
import { type Following, followFile } from "./follow-file";
import { createLocator } from "./projects";

export interface CompanionAccess {
  permitted(): Promise<boolean>;
  /** Undefined if the browser has granted the permission, and gives the means only after a restart. */
  connector(): ((listener: PortListener) => Port) | undefined;
}

interface Connection extends Following {
  notices: Notice[];
  runs: Run[];
  /** The folders of sessions that were saved before this have been located. */
  locatedTo: number;
  listed?: Extract<Notice, { notice: "listed" }>;
}

/** Fewer files than this are read in a moment, and are not worth a word. */
const BACKLOG = 20;
const LEAST_BETWEEN_TRIES_MS = 1000;

/** `poke` asks for a step. `onNews` is told when something may have become ready to send. */
export function createCompanionFollower(
  ctx: Context,
  access: CompanionAccess,
  { poke, onNews }: { poke: () => void; onNews: () => void },
  signal: AbortSignal,
): () => Promise<number> {
  const { db } = ctx;
  let connection: Connection | undefined;
  let triedAt = Number.NEGATIVE_INFINITY;
  signal.addEventListener("abort", () => connection?.companion.close());

  async function change(status: CompanionStatus, changes: Partial<CompanionStatus>): Promise<void> {
    if (!same(status, { ...status, ...changes })) await setMeta(db, "companion", Object.assign(status, changes));
  }

  async function disconnect(): Promise<void> {
    connection?.companion.close();
    connection = undefined;
    await noteRuns(ctx, []);
    onNews();
  }

  async function fail(status: CompanionStatus, problem: CompanionProblem, detail: string): Promise<number> {
    await disconnect();
    if (status.problem !== problem)
      ctx.log({ code: "companion.down", message: `The companion does not run: ${detail}` });
    await change(status, { state: "down", problem, detail, failures: status.failures + 1 });
    const { retryMs, retryMaxMs } = (await readConfig(db)).settings.delays;
    return ctx.now() + backoff(status.failures, retryMs, retryMaxMs, ctx.random());
  }

  /** Resolves with the time for another try, if it fails. */
  async function connect(status: CompanionStatus): Promise<Connection | number> {
    const open = access.connector();
    if (!open) return fail(status, "restart", "Keptlog has not restarted since the permission was given");
    const wait = triedAt + LEAST_BETWEEN_TRIES_MS - ctx.elapsed();
    if (wait > 0) return ctx.now() + wait;
    triedAt = ctx.elapsed();
    const [{ settings }, seen] = await Promise.all([readConfig(db), seenFiles(db)]);
    const notices: Notice[] = [];
    const hear = (notice: Notice): void => {
      notices.push(notice);
      poke();
    };
    const companion: Companion = connectCompanion(open, settings.delays.requestMs, hear, () => connection && poke());
    const { protocol, version, installedAt } = await companion.ask("hello");
    if (protocol !== PROTOCOL || signal.aborted) {
      companion.close();
      return fail(status, "outdated", `Its version, ${version}, does not fit this Keptlog`);
    }
    // An update keeps its time of install, and removing it does not.
    const liveFrom = Math.max(status.liveFrom ?? status.onAt, Math.min(installedAt, ctx.now()));
    connection = {
      ctx,
      companion,
      liveFrom,
      notices,
      queue: createFileQueue(seen),
      runs: [],
      locatedTo: 0,
      locate: createLocator(ctx, companion),
    };
    if (status.state !== "ok")
      ctx.log({ code: "companion.connected", message: `Connected to the companion ${version}` });
    await change(status, { state: "ok", failures: 0, problem: undefined, detail: undefined, version, liveFrom });
    return connection;
  }

  async function heed(connected: Connection, notice: Notice): Promise<void> {
    const { queue } = connected;
    if (notice.notice === "files") for (const key of queue.add(notice.files)) await dropCursor(db, key);
    else if (notice.notice === "runs") await noteRuns(ctx, (connected.runs = notice.runs)).then(onNews);
    else {
      if (!connected.listed) await dropCursors(db, (key) => !queue.has(key));
      connected.listed = notice;
    }
  }

  /** One bad file never stops the others. */
  async function readNext(connected: Connection, retryMs: number): Promise<void> {
    const { queue, runs } = connected;
    const file = queue.next(ctx.now());
    if (!file) return;
    try {
      if (await followFile(connected, file)) queue.done(file);
    } catch (error) {
      if (error instanceof CompanionGone || isStorageError(error)) throw error;
      const cause = `${sourceOf(file.format).agent}'s ${file.path}: ${describe(error)}`;
      ctx.log({ code: "journal.unread", message: `Could not read ${cause}` });
      queue.failed(file, cause, ctx.now() + retryMs);
    }
    // A run is told of before its session's first line, and a wait before its call.
    if (runs.length > 0) await noteRuns(ctx, runs);
    onNews();
  }

  /** Once nothing is left to read. An import, too, brings sessions whose folders have to be located. */
  async function catchUp(connected: Connection): Promise<void> {
    const [since, now] = [connected.locatedTo, ctx.now()];
    const saved = (await sessionsSavedSince(db, since)).filter(isOfJournal);
    await connected.locate(saved.flatMap(foldersOf));
    connected.locatedTo = Math.min(now, saved.at(-1)?.savedAt ?? since);
    if (await endUnread(db, now)) onNews();
  }

  async function work(connected: Connection, status: CompanionStatus): Promise<number> {
    const { companion, notices, queue } = connected;
    if (companion.gone) throw companion.gone;
    const { localProjects, chosenProjects, delays } = (await readConfig(db)).settings;
    // A rule may name a folder by a link to it.
    const rules = [...localProjects, ...chosenProjects].map(folderRule).filter(({ absolute }) => absolute);
    await connected.locate(rules.map(({ path }) => path));
    for (let [notice] = notices; notice; [notice] = notices) {
      await heed(connected, notice);
      notices.shift();
    }
    const { listed } = connected;
    if (!listed) return NEVER;
    await readNext(connected, delays.catchUpMs);
    if (queue.size() === 0) await catchUp(connected);
    const failure = queue.failure();
    const backlog = queue.size() < BACKLOG ? undefined : BACKLOG * Math.floor(queue.size() / BACKLOG);
    await change(status, { folders: listed.folders, unread: listed.unreadable ?? failure?.cause, backlog });
    return queue.size() > 0 ? 0 : (failure?.retryAt ?? NEVER);
  }

  return async () => {
    const [isPermitted, stored] = await Promise.all([access.permitted(), getMeta(db, "companion")]);
    if (!isPermitted) {
      if (!stored) return NEVER;
      await endUnread(db, ctx.now());
      await disconnect();
      await Promise.all([deleteMeta(db, "companion"), deleteMeta(db, "companionFrom")]);
      return NEVER;
    }
    const status: CompanionStatus = stored ?? { state: "unknown", failures: 0, onAt: ctx.now() };
    try {
      const connected = connection ?? (await connect(status));
      return typeof connected === "number" ? connected : await work(connected, status);
    } catch (error) {
      if (!(error instanceof CompanionGone) || signal.aborted) throw error;
      return fail(status, problemFrom(error.message), error.message || "It has exited");
    }
  };
}
