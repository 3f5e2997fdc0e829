// Exports sessions to files, one page of messages at a time.

import { makeZip } from "client-zip";
import type { Depth } from "../format/depth";
import { htmlHead, htmlWriter } from "../format/export-html";
import { markdownWriter } from "../format/export-markdown";
import { createNumberer, fileName } from "../format/file-name";
import { UNRECORDED_ORIGIN } from "../format/shown";
import type { Masker } from "../privacy/mask";
import { exportMasker, maskIncident, maskMessage, maskSession } from "../privacy/mask-export";
import { interpret, sourceOf } from "../sources/registry";
import type { RawWriter } from "../sources/source";
import type { Database } from "../store/core/database";
import { incidentsOf } from "../store/core/incidents";
import { pagesOf, storedPagesOf } from "../store/core/message-ranges";
import { readConfig } from "../store/core/meta";
import { getSessions, sessionWithSubagents } from "../store/core/sessions";
import { forkPointOf } from "../store/forks/fork-point";
import { recordedCount } from "../transcript/counts";
import type { SessionId } from "../transcript/ids";
import { groupByMessage } from "../transcript/incident";
import { isVisible } from "../transcript/message";
import { type Session, titleOf } from "../transcript/session";
import { type Output, toByteStream } from "./output";

export interface ExportRequest {
  ids: SessionId[];
  format: "md" | "html" | "json";
  subagents: boolean;
  /** For Markdown and HTML. Defaults to everything. */
  depth?: Depth;
  /** Export only the messages in this range of orders, such as one turn. */
  orders?: { from: number; to: number };
  /** If present, secrets are masked, including these literal ones. */
  mask?: { secrets: string[] };
}

/** A session with messages in several formats is written in a format whose agent can import the others. */
async function agentWriter(db: Database, session: Session): Promise<RawWriter> {
  const formats = new Set([sourceOf(session.format).format]);
  for await (const page of pagesOf(db, session.id, 2000)) for (const { format } of page) formats.add(format);
  for (const format of formats) {
    const writer = (await sourceOf(format).files.load()).writer();
    if (formats.size > 1 && !writer.foreign) continue;
    return {
      ...writer,
      message: (stored) =>
        stored.message.format === format
          ? writer.message(stored, session)
          : (writer.foreign?.(interpret(stored)) ?? ""),
    };
  }
  const { agent } = sourceOf(session.format);
  throw new Error(`“${titleOf(session)}” has messages that ${agent} cannot import. Export it as Markdown or HTML.`);
}

/** JSON is in the agent's own format, and is written from raw records. Markdown and HTML are written from blocks. */
async function readerWriter(
  db: Database,
  session: Session,
  { format, depth = "everything" }: ExportRequest,
  masker: Masker | undefined,
): Promise<RawWriter> {
  const [incidents, fork] = await Promise.all([incidentsOf(db, session.id), forkPointOf(db, session)]);
  const byMessage = groupByMessage(incidents.map((incident) => (masker ? maskIncident(masker, incident) : incident)));
  const origin = fork?.origin?.session;
  const originTitle = origin ? `“${titleOf(masker ? maskSession(masker, origin) : origin)}”` : UNRECORDED_ORIGIN;
  const writer = format === "md" ? markdownWriter(depth) : htmlWriter(depth);
  return {
    ...writer,
    message(stored) {
      const { id, format } = stored.message;
      if (!isVisible(stored.message)) return "";
      const forkedFrom = id === fork?.lastCopyId ? originTitle : undefined;
      const marks = { incidents: byMessage.get(id) ?? [], agent: sourceOf(format).agent, forkedFrom };
      return writer.message({ ...interpret(stored), ...marks }, session);
    },
  };
}

async function* sessionText(
  db: Database,
  session: Session,
  request: ExportRequest,
  masker: Masker | undefined,
  onPage: (messages: number) => void,
): AsyncGenerator<string> {
  const { format, orders } = request;
  const writer = await (format === "json" ? agentWriter(db, session) : readerWriter(db, session, request, masker));
  yield writer.open(session);
  for await (const page of storedPagesOf(db, session.id, orders)) {
    yield page.map((stored) => writer.message(masker ? maskMessage(masker, stored) : stored, session)).join("");
    onPage(page.filter(({ message }) => isVisible(message)).length);
  }
  yield writer.close;
}

/**
 * The sessions for each file. Subagents follow their parent, except in JSON, because an agent imports one session per
 * file.
 */
async function filesFor(db: Database, { ids, format, subagents }: ExportRequest): Promise<SessionId[][]> {
  const families: SessionId[][] = [];
  for (const id of new Set(ids)) families.push(subagents ? await sessionWithSubagents(db, id) : [id]);
  if (format === "json") return [...new Set(families.flat())].map((id) => [id]);
  const nested = new Set(families.flatMap((family) => family.slice(1)));
  const heads = families.filter(([id]) => id && !nested.has(id));
  // Sessions that name each other as parents have no root.
  const covered = new Set(heads.flat());
  return [...heads, ...ids.filter((id) => !covered.has(id)).map((id) => [id])];
}

/** One file, or a zip if there are more. */
export async function exportSessions(
  db: Database,
  request: ExportRequest,
  onProgress: (share: number) => void,
): Promise<Output> {
  const { format, mask } = request;
  const masker = mask && exportMasker((await readConfig(db)).settings.maskPatterns, mask.secrets);
  const numbered = createNumberer();
  const files: { name: string; title: string; sessions: Session[] }[] = [];
  for (const ids of await filesFor(db, request)) {
    const sessions = (await getSessions(db, ids)).map((session) => (masker ? maskSession(masker, session) : session));
    const [first] = sessions;
    if (first)
      files.push({
        name: numbered(fileName(first.about?.created ?? first.activeAt, titleOf(first), format)),
        title: titleOf(first),
        sessions,
      });
  }
  const total = files.flatMap((file) => file.sessions).reduce((sum, session) => sum + recordedCount(session.counts), 0);
  let done = 0;
  function onPage(messages: number): void {
    done += messages;
    onProgress(done / total);
  }
  async function* text({ title, sessions }: (typeof files)[number]): AsyncGenerator<string> {
    if (format === "html") yield htmlHead(title);
    for (const session of sessions) yield* sessionText(db, session, request, masker, onPage);
  }
  function* entries(): Generator<{ name: string; input: ReadableStream<Uint8Array> }> {
    for (const file of files) yield { name: file.name, input: toByteStream(text(file)) };
  }
  const [only] = files;
  if (!only) throw new Error("The session is no longer recorded.");
  if (files.length === 1) return { name: only.name, bytes: toByteStream(text(only)) };
  return { name: fileName(Date.now(), "Keptlog sessions", "zip"), bytes: makeZip(entries()) };
}
