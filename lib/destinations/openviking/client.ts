// The adapter for OpenViking 0.5. `test/contract/openviking.test.ts` holds the behaviour that it relies on.
import * as v from "valibot";
import { failedAs, RequestFailure, unless } from "../../connection/failure";
import { field, textField } from "../../connection/fields";
import { MemoryIdSchema } from "../../transcript/ids";
import type {
  Destination,
  Extraction,
  HeldRow,
  Holdings,
  MemoryAccess,
  MemoryChange,
  MemorySession,
} from "../destination";
import { createSend } from "./http";
import { fromFile, toRow } from "./rows";

const SessionSchema = v.object({ session_id: MemoryIdSchema, uri: v.string() });
const Operations = v.optional(v.array(v.looseObject({ uri: v.string() })), []);
const DiffSchema = v.object({ operations: v.object({ adds: Operations, updates: Operations, deletes: Operations }) });
const HitsSchema = v.object({
  memories: v.array(v.object({ uri: v.string(), abstract: v.nullish(v.string(), ""), score: v.number() })),
});
const JsonText = v.pipe(v.string(), v.parseJson());
const CONFIRM_MS = 250;

const archiveUri = (session: MemorySession, n: number): string =>
  `${session.uri}/history/archive_${String(n).padStart(3, "0")}`;
const archiveNumber = (uri: string): number | undefined => Number(uri.match(/\/archive_(\d+)$/)?.[1]) || undefined;

function checked<T>(schema: v.GenericSchema<unknown, T>, value: unknown): T {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  throw new RequestFailure("failed", "The memory server's reply is not in the form that OpenViking 0.5 uses");
}

export function createOpenViking(access: MemoryAccess): Destination {
  const send = createSend(access);
  const api = async (method: string, path: string, body?: object): Promise<unknown> =>
    field(await send(method, `/api/v1${path}`, body), "result");
  const route = (name: string): string => `/sessions/${encodeURIComponent(name)}`;
  const readFile = async (uri: string): Promise<string> =>
    checked(v.string(), await api("GET", `/content/read?raw=true&uri=${encodeURIComponent(uri)}`));
  const list = async (uri: string): Promise<string[]> =>
    checked(
      v.array(v.string()),
      await api("GET", `/fs/ls?simple=true&show_all_hidden=true&node_limit=1000000&uri=${encodeURIComponent(uri)}`),
    );
  const userName = async (): Promise<string> => checked(v.string(), field(await api("GET", "/system/status"), "user"));

  function toSession(result: unknown): MemorySession {
    const { session_id, uri } = checked(SessionSchema, result);
    return { id: session_id, uri };
  }

  /** Some read errors also answer 404, and taking one for absence would send messages twice. So the folder is asked too. */
  async function unlessAbsent<T>(uri: string, get: (uri: string) => Promise<T>): Promise<T | undefined> {
    const found = await unless("not-found", get(uri));
    if (found !== undefined) return found;
    const siblings = await unless("not-found", list(uri.slice(0, uri.lastIndexOf("/"))));
    return siblings?.includes(uri) ? get(uri) : undefined;
  }

  async function readRows(folder: string): Promise<HeldRow[] | "torn" | undefined> {
    try {
      const file = await unlessAbsent(`${folder}/messages.jsonl`, readFile);
      return file === undefined ? undefined : (fromFile(file) ?? "torn");
    } catch (error) {
      if (failedAs(error, "rejected")) return "torn";
      throw error;
    }
  }

  async function find(name: string): Promise<MemorySession | undefined> {
    try {
      return toSession(await api("GET", route(name)));
    } catch (error) {
      if (failedAs(error, "not-found")) return undefined;
      if (!failedAs(error, "rejected")) throw error;
      // A torn session cannot describe itself, but its archives can be read.
      return toSession({ session_id: name, uri: `viking://user/${await userName()}/sessions/${name}` });
    }
  }

  /**
   * The server rewrites a session's `.meta.json` in place. A kill can leave it empty, and the session then refuses
   * every append and commit for good. It is empty for a moment in each rewrite too, so a refusal is confirmed.
   */
  async function condition(name: string, confirming = false): Promise<"sound" | "absent" | "torn"> {
    try {
      return (await unless("not-found", api("GET", route(name)))) === undefined ? "absent" : "sound";
    } catch (error) {
      if (!failedAs(error, "rejected")) throw error;
      if (confirming) return "torn";
      await new Promise((resolve) => setTimeout(resolve, CONFIRM_MS));
      return condition(name, true);
    }
  }

  /** Undefined if there is no such session. */
  async function readLive(session: MemorySession): Promise<Holdings["live"] | undefined> {
    const rows = await readRows(session.uri);
    const found = rows === "torn" ? rows : await condition(session.id);
    if (found === "torn") return found;
    return rows ?? (found === "sound" ? [] : undefined);
  }

  async function read(session: MemorySession, afterArchive: number): Promise<Holdings | undefined> {
    // A commit writes the archive before it clears the live file, so in this order no row slips between the reads.
    const live = await readLive(session);
    if (!live) return undefined;
    const folders = (await unlessAbsent(`${session.uri}/history`, list)) ?? [];
    const numbers = folders.flatMap((uri) => archiveNumber(uri) ?? []).sort((a, b) => b - a);
    // A server that dies in mid-commit leaves an archive whose rows are still live, and archives them again
    // later. Only the later archive is extracted, so only that one counts.
    const later = new Set(Array.isArray(live) ? live.map((row) => row.rowId) : []);
    const archives: Holdings["archives"] = [];
    for (const number of numbers.filter((n) => n > afterArchive)) {
      const rows = await readRows(archiveUri(session, number));
      if (!Array.isArray(rows) || rows.some((row) => later.has(row.rowId))) continue;
      for (const row of rows) later.add(row.rowId);
      archives.push({ number, rows });
    }
    return { live, archives: archives.reverse(), highest: numbers[0] ?? 0 };
  }

  async function extraction(session: MemorySession, archive: number): Promise<Extraction> {
    // Tasks expire, and these files last.
    const folder = archiveUri(session, archive);
    const files = await unless("not-found", list(folder));
    if (!files) return { state: "failed", reason: "The archive is no longer on the server" };
    const json = async (name: string): Promise<unknown> =>
      files.includes(`${folder}/${name}`) ? checked(JsonText, await readFile(`${folder}/${name}`)) : undefined;
    if (!files.includes(`${folder}/.done`)) {
      const failure = await json(".failed.json");
      return failure
        ? { state: "failed", reason: textField(failure, "error") ?? "no reason given" }
        : { state: "running" };
    }
    const { operations } = checked(DiffSchema, (await json("memory_diff.json")) ?? { operations: {} });
    const as =
      (change: MemoryChange["change"]) =>
      (item: { uri: string }): MemoryChange => ({
        change,
        uri: item.uri,
        text: textField(item, "after") ?? textField(item, "deleted_content") ?? "",
      });
    const memories = [
      operations.adds.map(as("added")),
      operations.updates.map(as("updated")),
      operations.deletes.map(as("deleted")),
    ];
    return { state: "done", memories: memories.flat() };
  }

  return {
    find,
    read,
    extraction,
    async identify() {
      const health = await send("GET", "/health").catch((error: unknown) => {
        throw failedAs(error, "not-found")
          ? new RequestFailure("wrong-server", `${access.url} is not an OpenViking server`)
          : error;
      });
      // `/health` takes no key at all, and the root key, which the session routes refuse.
      await unless("not-found", api("GET", route("keptlog-key-check"))).catch((error: unknown) => {
        throw failedAs(error, "rejected") ? new RequestFailure("auth", error.message) : error;
      });
      const account = textField(health, "account_id") ?? (access.account || "default");
      return { version: textField(health, "version") ?? "", user: `${account}/${await userName()}` };
    },
    async open(name) {
      const created = await unless(
        "rejected",
        api("POST", "/sessions", { session_id: name, auto_commit_policy: null }),
      );
      const session = created ? toSession(created) : await find(name);
      if (!session) throw new RequestFailure("failed", `The memory server will not create the session ${name}`);
      return session;
    },
    async append(session, messages, directory) {
      const rows = messages.map((message) => toRow(message, directory));
      const result = await api("POST", `${route(session.id)}/messages/batch`, { messages: rows });
      return v.parse(v.fallback(v.number(), 0), field(result, "message_count"));
    },
    async commit(session) {
      const result = await api("POST", `${route(session.id)}/commit`, { keep_recent_count: 0 });
      return archiveNumber(textField(result, "archive_uri") ?? "");
    },
    async archive(session, number) {
      const rows = await readRows(archiveUri(session, number));
      return rows === "torn" ? undefined : rows;
    },
    async search(query) {
      const { memories } = checked(
        HitsSchema,
        await api("POST", "/search/find", { query, limit: 20, context_type: "memory" }),
      );
      // Folders have summaries of their own, in dot files.
      return memories
        .filter((hit) => !/\/\.[^/]*$/.test(hit.uri))
        .map((hit) => ({ uri: hit.uri, text: hit.abstract, score: hit.score }));
    },
    async remove(session) {
      await unless("not-found", api("DELETE", route(session.id)));
    },
  };
}
