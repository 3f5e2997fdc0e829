// Keeps the companion running while the browser permits it, and records the files that it reports. Its connection keeps
// the background alive. All state in memory is reported again on the next connection.

import { backoff } from "../connection/backoff";
import { type CompanionProblem, type CompanionStatus, companionProblemFrom } from "../connection/companion-status";
import { errorMessage, isStorageError } from "../connection/failure";
import { afterSuccess } from "../connection/health";
import { createTimeEstimator } from "../format/time-left";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { asLiveWork, createPacer, expectLiveWork } from "../jobs/pacer";
import { folderRule } from "../privacy/folder-rule";
import { isFileBased, TRANSCRIPT_LOCATIONS } from "../sources/agents";
import {
  type Companion,
  CompanionGone,
  connectCompanion,
  type Port,
  type PortListener,
} from "../sources/jsonl/companion-client";
import {
  type AgentRun,
  abilitiesHash,
  type Notice,
  PROTOCOL,
  type TerminalNotice,
} from "../sources/jsonl/companion-protocol";
import { FileRefused } from "../sources/refusal";
import { sourceOf } from "../sources/registry";
import { deleteMeta, getMeta, readConfig, setMeta } from "../store/core/meta";
import { sessionsSavedSince } from "../store/core/sessions";
import { cursorKeys, dropCursors, seenFiles } from "../store/recording/cursors";
import { stopWaitingForFiles } from "../store/recording/record-jsonl";
import { isSameJson } from "../transcript/hash";
import { foldersOf } from "../transcript/session";
import { noteRuns } from "./companion-runs";
import { createFileQueue } from "./file-queue";
import { createLocator } from "./projects";
import { type FileReadContext, readFileBatch } from "./read-file";
import { loadWaitingSessions } from "./waiting-sessions";

export interface CompanionAccess {
  permitted(): Promise<boolean>;
  /** Undefined if the permission is granted, but the browser provides the API only after a restart. */
  connector(): ((listener: PortListener) => Port) | undefined;
}

/** The parts of the background that share the recorder's connection. */
export interface CompanionListener {
  /** Not called for an outdated companion. */
  onConnect(connection: Pick<FileReadContext, "companion" | "locate"> & { hasAgreedToAgents: boolean }): void;
  onTerminalRequest(companion: Companion, notice: TerminalNotice): void;
}

type FileNotice = Exclude<Notice, TerminalNotice>;

interface CompanionConnection extends FileReadContext {
  notices: FileNotice[];
  runs: AgentRun[];
  /** The projects of sessions that were saved before this time have been looked up. */
  locatedTo: number;
  listed?: Extract<Notice, { notice: "listed" }>;
}

/** Fewer files than this are read so quickly that no progress is shown. Progress is also rounded to this. */
const MIN_REPORTED_BACKLOG = 20;
const MIN_RECONNECT_MS = 1000;

/** Returns the job's step. `wake` must schedule that step, and is called when the companion sends a notice or exits. */
export function createCompanionRecorder(
  ctx: JobContext,
  access: CompanionAccess,
  wake: () => void,
  signal: AbortSignal,
  listener?: CompanionListener,
): () => Promise<number> {
  const { db } = ctx;
  let connection: CompanionConnection | undefined;
  const [pacer, estimateTimeLeft] = [createPacer(), createTimeEstimator()];
  let triedAt = Number.NEGATIVE_INFINITY;
  signal.addEventListener("abort", () => connection?.companion.close());

  async function change(status: CompanionStatus, changes: Partial<CompanionStatus>): Promise<void> {
    if (!isSameJson(status, { ...status, ...changes })) await setMeta(db, "companion", Object.assign(status, changes));
  }

  async function disconnect(): Promise<void> {
    connection?.companion.close();
    connection = undefined;
    await noteRuns(ctx, []);
  }

  async function fail(status: CompanionStatus, problem: CompanionProblem, detail: string): Promise<number> {
    await disconnect();
    if (status.problem !== problem)
      ctx.log({ code: "companion.down", message: `The companion does not run: ${detail}` });
    await change(status, { state: "down", problem, detail, failures: status.failures + 1 });
    const { retryMs, retryMaxMs } = (await readConfig(db)).settings.delays;
    return ctx.now() + backoff(status.failures, retryMs, retryMaxMs, ctx.random());
  }

  /** Resolves with the time to try again if connecting fails. */
  async function connect(status: CompanionStatus): Promise<CompanionConnection | number> {
    const open = access.connector();
    if (!open) return fail(status, "restart", "Keptlog has not restarted since the permission was given");
    const wait = triedAt + MIN_RECONNECT_MS - ctx.elapsed();
    if (wait > 0) return ctx.now() + wait;
    triedAt = ctx.elapsed();
    const [{ settings }, seen] = await Promise.all([readConfig(db), seenFiles(db)]);
    const queue = createFileQueue(seen);
    const waiting = await loadWaitingSessions(db, queue);
    const notices: FileNotice[] = [];
    const onNotice = (notice: Notice): void => {
      if (notice.notice === "terminal") listener?.onTerminalRequest(companion, notice);
      else {
        notices.push(notice);
        expectLiveWork();
        wake();
      }
    };
    const companion: Companion = connectCompanion(
      open,
      settings.delays.requestMs,
      onNotice,
      () => connection && wake(),
    );
    const { protocol, abilities, version, installedAt, hasAgreedToAgents = false } = await companion.ask("hello");
    if (protocol !== PROTOCOL || signal.aborted) {
      companion.close();
      return fail(status, "outdated", `Its version, ${version}, does not fit this Keptlog`);
    }
    // Updating the companion keeps its install time, but removing and reinstalling it does not.
    const liveFrom = Math.max(status.liveFrom ?? status.onAt, Math.min(installedAt, ctx.now()));
    connection = {
      ctx,
      companion,
      liveFrom,
      notices,
      queue,
      waiting,
      openFiles: new Map(),
      hasNotices: () => notices.length > 0,
      runs: [],
      locatedTo: 0,
      locate: createLocator(ctx, companion),
    };
    if (status.state !== "ok")
      ctx.log({ code: "companion.connected", message: `Connected to the companion ${version}` });
    const isOutdated = abilities !== abilitiesHash(TRANSCRIPT_LOCATIONS) || undefined;
    await change(status, { ...afterSuccess(status, version), liveFrom, isOutdated });
    if (!isOutdated) listener?.onConnect({ companion, locate: connection.locate, hasAgreedToAgents });
    return connection;
  }

  async function forgetFiles({ openFiles, waiting }: CompanionConnection, keys: string[]): Promise<void> {
    if (keys.length > 0) await dropCursors(db, keys);
    for (const key of keys) {
      openFiles.delete(key);
      waiting.forgetFile(key);
    }
  }

  async function applyNotice(connected: CompanionConnection, notice: FileNotice): Promise<void> {
    const { queue } = connected;
    if (notice.notice === "files") await forgetFiles(connected, queue.add(notice.files, !!connected.listed));
    else if (notice.notice === "runs") await noteRuns(ctx, (connected.runs = notice.runs));
    else {
      if (!connected.listed)
        await forgetFiles(
          connected,
          (await cursorKeys(db)).filter((key) => !queue.has(key)),
        );
      connected.listed = notice;
    }
  }

  /** One bad file never stops the others. */
  async function readNext(connected: CompanionConnection, retryMs: number): Promise<void> {
    const { queue, runs } = connected;
    const file = queue.next(ctx.now());
    if (!file) return;
    try {
      const readBatch = (): Promise<boolean> => readFileBatch(connected, file);
      if (await (queue.isInBacklog(file) ? readBatch() : asLiveWork(readBatch))) queue.done(file);
    } catch (error) {
      if (error instanceof CompanionGone || isStorageError(error)) throw error;
      const cause = `${sourceOf(file.format).agent}'s ${file.path}: ${errorMessage(error)}`;
      ctx.log({ code: "journal.unread", message: `Could not read ${cause}` });
      queue.failed(file, { cause, retryAt: error instanceof FileRefused ? NEVER : ctx.now() + retryMs });
    }
    // A run is reported before its session's first line, and a wait before its tool call, so they are applied again.
    if (runs.length > 0) await noteRuns(ctx, runs);
  }

  /** Looks up the projects of new sessions, including imported ones. */
  async function locateNewSessions(connected: CompanionConnection): Promise<void> {
    const [since, now] = [connected.locatedTo, ctx.now()];
    const saved = (await sessionsSavedSince(db, since)).filter(isFileBased);
    await connected.locate(saved.flatMap(foldersOf));
    connected.locatedTo = Math.min(now, saved.at(-1)?.savedAt ?? since);
  }

  async function work(connected: CompanionConnection, status: CompanionStatus): Promise<number> {
    const { companion, notices, queue } = connected;
    if (queue.size().changed === 0 && queue.size().backlog > 0) await pacer.pause(connected.hasNotices);
    if (companion.gone) throw companion.gone;
    const { localProjects, chosenProjects, delays } = (await readConfig(db)).settings;
    // A privacy rule may name a folder through a symbolic link.
    const rules = [...localProjects, ...chosenProjects].map(folderRule).filter(({ absolute }) => absolute);
    await connected.locate(rules.map(({ path }) => path));
    for (let [notice] = notices; notice; [notice] = notices) {
      await applyNotice(connected, notice);
      notices.shift();
    }
    const { listed } = connected;
    if (!listed) return NEVER;
    await readNext(connected, delays.catchUpMs);
    const [size, failure, { done, left }] = [queue.size(), queue.failure(), queue.backlogWork()];
    const isEmpty = size.changed + size.backlog === 0;
    if (isEmpty) await locateNewSessions(connected);
    await connected.waiting.release(ctx.now());
    const backlog = MIN_REPORTED_BACKLOG * Math.floor(size.backlog / MIN_REPORTED_BACKLOG) || undefined;
    const msLeft = backlog && estimateTimeLeft(done, left, ctx.elapsed());
    await change(status, { folders: listed.folders, unread: listed.unreadable ?? failure?.cause, backlog, msLeft });
    return isEmpty ? (failure?.retryAt ?? NEVER) : 0;
  }

  return async () => {
    const [isPermitted, stored] = await Promise.all([access.permitted(), getMeta(db, "companion")]);
    if (!isPermitted) {
      if (!stored) return NEVER;
      await stopWaitingForFiles(db, ctx.now());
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
      return fail(status, companionProblemFrom(error.message), error.message || "It has exited");
    }
  };
}
