// The adapter for OpenViking 0.5. `test/contract/openviking.test.ts` checks the server behaviour that it relies on.

import * as v from "valibot";
import { isFailureOfKind, RequestFailure, undefinedOn } from "../../connection/failure";
import { field, textField } from "../../connection/fields";
import { MemoryIdSchema } from "../../transcript/ids";
import type { Destination, MemoryAccess, MemorySession, ServerRow, SessionContents } from "../destination";
import { readExtraction } from "./extraction";
import { createFiles, parseReply } from "./files";
import { createSend } from "./http";
import { createLeaseFile } from "./lease-file";
import { createMemories } from "./memories";
import { conversationIn, rowsIn, toFullRow, toRow, toServerRow } from "./rows";
import { createVault } from "./vault";

const SessionSchema = v.object({ session_id: MemoryIdSchema, uri: v.string() });
const HitsSchema = v.object({
  memories: v.array(v.object({ uri: v.string(), abstract: v.nullish(v.string(), ""), score: v.number() })),
});
const CONFIRM_MS = 250;

const archiveUri = (session: MemorySession, n: number): string =>
  `${session.uri}/history/archive_${String(n).padStart(3, "0")}`;
const archiveNumber = (uri: string): number | undefined => Number(uri.match(/\/archive_(\d+)$/)?.[1]) || undefined;

export function createOpenViking(access: MemoryAccess): Destination {
  let serverTime = Number.NaN;
  const send = createSend(access, (time) => (serverTime = time));
  const files = createFiles(send);
  const { api, list, unlessAbsent, user: userName } = files;
  const route = (name: string): string => `/sessions/${encodeURIComponent(name)}`;
  const rowsFile = (folder: string): Promise<string | undefined> =>
    unlessAbsent(`${folder}/messages.jsonl`, files.read);

  function toSession(result: unknown): MemorySession {
    const { session_id, uri } = parseReply(SessionSchema, result);
    return { id: session_id, uri };
  }

  async function readRows(folder: string): Promise<ServerRow[] | "torn" | undefined> {
    try {
      const file = await rowsFile(folder);
      return file === undefined ? undefined : (rowsIn(file)?.map(toServerRow) ?? "torn");
    } catch (error) {
      if (isFailureOfKind(error, "rejected")) return "torn";
      throw error;
    }
  }

  const locate = async (name: string): Promise<MemorySession> =>
    toSession({ session_id: name, uri: `viking://user/${await userName()}/sessions/${name}` });

  async function find(name: string): Promise<MemorySession | undefined> {
    try {
      return toSession(await api("GET", route(name)));
    } catch (error) {
      if (isFailureOfKind(error, "not-found")) return undefined;
      if (!isFailureOfKind(error, "rejected")) throw error;
      // A damaged session has no readable metadata, but its archives can still be read.
      return locate(name);
    }
  }

  /**
   * The server rewrites a session's `.meta.json` in place. A kill can leave it empty, and the session then rejects
   * every append and commit permanently. It is also empty for a moment during each rewrite, so a rejection is checked
   * twice.
   */
  async function describeSession(name: string, confirming = false): Promise<unknown> {
    try {
      return await undefinedOn("not-found", api("GET", route(name)));
    } catch (error) {
      if (!isFailureOfKind(error, "rejected")) throw error;
      if (confirming) return "torn";
      await new Promise((resolve) => setTimeout(resolve, CONFIRM_MS));
      return describeSession(name, true);
    }
  }

  /** Undefined if there is no such session. */
  async function readLive(session: MemorySession): Promise<Omit<SessionContents, "archives" | "highest"> | undefined> {
    const rows = await readRows(session.uri);
    const about = rows === "torn" ? rows : await describeSession(session.id);
    if (about === "torn") return { live: about };
    if (!rows && !about) return undefined;
    return {
      live: rows ?? [],
      born: textField(about, "created_at"),
      commitsItself: !!field(about, "auto_commit_policy"),
    };
  }

  async function read(session: MemorySession, afterArchive: number): Promise<SessionContents | undefined> {
    // A commit writes the archive before it clears the live file, so reading in this order misses no row.
    const present = await readLive(session);
    if (!present) return undefined;
    const { live } = present;
    const folders = (await unlessAbsent(`${session.uri}/history`, list)) ?? [];
    const numbers = folders.flatMap((uri) => archiveNumber(uri) ?? []).sort((a, b) => b - a);
    // If the server dies during a commit, the archived rows are still live and are archived again later. Only the later
    // archive is extracted, so only it counts.
    const later = new Set(Array.isArray(live) ? live.map((row) => row.rowId) : []);
    const archives: SessionContents["archives"] = [];
    for (const number of numbers.filter((n) => n > afterArchive)) {
      const rows = await readRows(archiveUri(session, number));
      if (!Array.isArray(rows) || rows.some((row) => later.has(row.rowId))) continue;
      for (const row of rows) later.add(row.rowId);
      archives.push({ number, rows });
    }
    return { ...present, archives: archives.reverse(), highest: numbers[0] ?? 0 };
  }

  return {
    find,
    locate,
    read,
    leaseFile: createLeaseFile(files),
    vault: createVault(files),
    memories: createMemories(files, () => serverTime),
    extraction: (session, archive) => readExtraction(files, archiveUri(session, archive)),
    conversationIn,

    // Uses the file tree, because the session list stops at 1,000 and does not show which sessions are empty.
    async listSessions() {
      const root = `viking://user/${await userName()}/sessions`;
      const stamps = new Map<string, string>();
      for (const { uri, size, modTime } of await files.nodes(root, 2)) {
        const [name = "", file] = uri.slice(root.length + 1).split("/");
        if (file === "history" || (file === "messages.jsonl" && size > 0))
          stamps.set(name, `${stamps.get(name) ?? ""}${modTime} ${size} `);
      }
      return Array.from(stamps, ([name, stamp]) => ({ name, stamp }));
    },

    async identify() {
      const health = await send("GET", "/health").catch((error: unknown) => {
        throw isFailureOfKind(error, "not-found")
          ? new RequestFailure("wrong-server", `${access.url} is not an OpenViking server`)
          : error;
      });
      // `/health` also succeeds with no key or with the root key, which the session routes reject. So one of those is
      // tried too.
      await undefinedOn("not-found", api("GET", route("keptlog-key-check"))).catch((error: unknown) => {
        throw isFailureOfKind(error, "rejected") ? new RequestFailure("auth", error.message) : error;
      });
      const account = textField(health, "account_id") ?? (access.account || "default");
      return { version: textField(health, "version") ?? "", user: `${account}/${await userName()}` };
    },
    async open(name) {
      const created = await undefinedOn(
        "rejected",
        api("POST", "/sessions", { session_id: name, auto_commit_policy: null }),
      );
      const session = created ? toSession(created) : await find(name);
      if (!session) throw new RequestFailure("failed", `The memory server will not create the session ${name}`);
      return session;
    },
    async append(session, messages, peer) {
      const rows = messages.map((message) => toRow(message, peer));
      const result = await api("POST", `${route(session.id)}/messages/batch`, { messages: rows });
      return v.parse(v.fallback(v.number(), 0), field(result, "message_count"));
    },
    async stopAutoCommit(session) {
      await api("PATCH", `${route(session.id)}/config`, { auto_commit_policy: null });
    },
    async contents(session, archive) {
      const file = await undefinedOn(
        "rejected",
        rowsFile(archive === "live" ? session.uri : archiveUri(session, archive)),
      );
      return rowsIn(file ?? "")?.map(toFullRow) ?? [];
    },
    async *files(session) {
      for (const { uri } of await files.tree(session.uri, true)) {
        const text = await undefinedOn("rejected", unlessAbsent(uri, files.read));
        const rows = uri.endsWith("/messages.jsonl") ? rowsIn(text ?? "") : undefined;
        yield { path: uri.slice(session.uri.length + 1), text, rowIds: rows?.map(({ id }) => id) ?? [] };
      }
    },
    async commit(session) {
      const result = await api("POST", `${route(session.id)}/commit`, { keep_recent_count: 0 });
      return archiveNumber(textField(result, "archive_uri") ?? "");
    },
    async archive(session, number) {
      const rows = await readRows(archiveUri(session, number));
      return rows === "torn" ? undefined : rows;
    },
    async search(query, peers) {
      const root = peers && `viking://user/${await userName()}`;
      const target_uri = peers && [`${root}/memories`, ...peers.map((peer) => `${root}/peers/${peer}/memories`)];
      const { memories } = parseReply(
        HitsSchema,
        await api("POST", "/search/find", { query, target_uri, limit: 20, context_type: "memory" }),
      );
      // Folders have summaries of their own, in dot files.
      return memories
        .filter((hit) => !/\/\.[^/]*$/.test(hit.uri))
        .map((hit) => ({ uri: hit.uri, text: hit.abstract, score: hit.score }));
    },
    async remove(session) {
      await undefinedOn("not-found", api("DELETE", route(session.id)));
    },
  };
}
