// A fake OpenViking behind `fetch`, so that the real adapter runs on top of it. `test/contract/destination.test.ts`
// checks that it behaves like the real one.

import { createHash } from "node:crypto";
import { EXTRACTION } from "../rig/model.ts";
import { createFakeMemories } from "./memories.ts";
import { createFakeVault } from "./vault.ts";

const reply = (body, status = 200, headers = {}) =>
  new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", ...headers } });
const ok = (result) => reply({ status: "ok", result });
export const refusal = (status, code = "ERROR", headers = {}, message = `scripted ${status}`) =>
  reply({ status: "error", error: { code, message } }, status, headers);

/** A long output is moved to a file of its own. */
const isLong = (output = "") => output.length > 20_000;
const previewed = (part) =>
  isLong(part.tool_output)
    ? { ...part, tool_output: part.tool_output.slice(0, 2000), tool_output_truncated: true }
    : part;

export function createFakeMemory(user = "default") {
  const sessions = new Map();
  const root = `viking://user/${user}/sessions/`;
  const vault = createFakeVault();
  const memories = createFakeMemories(`viking://user/${user}`);
  /** Each archive's memory diff, once its extraction has ended. */
  const diffs = new WeakMap();
  const running = new Set();
  const noteUri = `viking://user/${user}/keptlog/lease.json`;
  let rows = 0;
  let made = 0;
  const newSession = (more = {}) => ({ live: [], archives: [], born: `time ${++made}`, ...more });

  function filesOf(name) {
    const session = sessions.get(name);
    const lines = (list) =>
      list.map((row) => `${JSON.stringify({ ...row, parts: row.parts.map(previewed) })}\n`).join("");
    const files = new Map(session ? [["messages.jsonl", () => lines(session.live)]] : []);
    for (const [i, archive] of (session?.archives ?? []).entries()) {
      const folder = `history/archive_${String(i + 1).padStart(3, "0")}`;
      files.set(`${folder}/messages.jsonl`, () => lines(archive));
      for (const [n, { tool_output }] of archive.flatMap((row) => row.parts).entries())
        if (isLong(tool_output)) files.set(`tool-results/tr_${i}_${n}/output.txt`, () => tool_output);
      if (running.has(archive)) continue;
      if (JSON.stringify(archive).includes(EXTRACTION.fails))
        files.set(`${folder}/.failed.json`, () => '{"error": "the model refuses"}');
      else files.set(`${folder}/.done`, () => "{}");
      if (memory.extracts && diffs.has(archive)) files.set(`${folder}/memory_diff.json`, () => diffs.get(archive));
    }
    return files;
  }

  function extract(archive) {
    const transcript = archive.flatMap((row) => row.parts.map((part) => part.text)).join("\n");
    running.delete(archive);
    if (memory.extracts && !transcript.includes(EXTRACTION.fails))
      diffs.set(
        archive,
        memories.extract(
          vault.hide(transcript),
          archive.some(({ role }) => role === "user"),
        ),
      );
  }

  /** Each session's live file and history, as a listing of two levels shows them. */
  function listSessions() {
    const node = (path, size) => ({
      uri: root + path,
      isDir: !path.endsWith(".jsonl"),
      size,
      modTime: "2027-01-01T00:00:00Z",
    });
    return ok(
      [...sessions].flatMap(([name, { live, archives }]) => [
        node(name, 4096),
        node(`${name}/messages.jsonl`, live.length),
        ...(archives.length > 0 ? [node(`${name}/history`, archives.length)] : []),
      ]),
    );
  }

  function tree(uri) {
    if (`${uri}/` === root) return listSessions();
    const name = uri.startsWith(root) && uri.slice(root.length);
    const found = name
      ? [...filesOf(name).keys()].map((path) => [`${uri}/${path}`, { file: "", at: 0 }])
      : [...memories.files].filter(([own]) => own.startsWith(`${uri}/`));
    const nodes = found.map(([own, { file, at }]) => ({
      uri: own,
      isDir: false,
      size: file.length,
      modTime: new Date(at).toISOString(),
    }));
    return nodes.length > 0 ? ok(nodes) : refusal(404, "NOT_FOUND");
  }

  function correct({ root_uri, operations: [{ uri, content, expected_sha256 }] }) {
    if (root_uri.endsWith("/memories")) return refusal(400, "INVALID_ARGUMENT");
    return memories.hasHash(uri, expected_sha256)
      ? ok(memories.write(uri, vault.hide(content)))
      : refusal(409, "CONFLICT");
  }

  function writeNote({ operations: [{ content_base64, expected_sha256, mode }] }) {
    if (mode === "append") return ok((memory.note ??= ""));
    if (memory.note === undefined) return refusal(404, "NOT_FOUND");
    if (createHash("sha256").update(memory.note).digest("hex") !== expected_sha256) return refusal(409, "CONFLICT");
    return ok((memory.note = Buffer.from(content_base64, "base64").toString()));
  }

  function onVault(method, path, field) {
    const [, , , owner, versions, version] = path.split("/");
    if (!owner) return ok([...vault.owners.keys()].slice(0, 1000));
    if (versions === "versions")
      return ok(version ? { values: vault.history.get(owner) } : vault.history.has(owner) ? [1] : []);
    if (method === "DELETE" && !field) {
      vault.history.delete(owner);
      return ok(Object.keys(vault.owners.get(owner) ?? {}).map((own) => vault.remove(owner, own)));
    }
    const found = method === "DELETE" ? vault.remove(owner, field) : vault.owners.get(owner);
    return found ? ok({ current: { values: found } }) : refusal(404, "NOT_FOUND");
  }

  function browse(action, uri) {
    if (memories.files.has(uri)) return ok(memories.files.get(uri).file);
    if (uri.endsWith("/privacy/session")) return ok([...vault.owners.keys()].map((owner) => `${uri}/${owner}`));
    if (!uri.startsWith(root))
      return uri === noteUri && memory.note !== undefined ? ok(memory.note) : refusal(404, "NOT_FOUND");
    const [name, ...rest] = uri.slice(root.length).split("/");
    const path = rest.join("/");
    const files = filesOf(name);
    if (action === "read" && path === "messages.jsonl" && sessions.get(name)?.torn === "live file")
      return refusal(400, "INVALID_ARGUMENT");
    if (action === "read") return files.has(path) ? ok(files.get(path)()) : refusal(404, "NOT_FOUND");
    const prefix = path && `${path}/`;
    const children = new Set(
      [...files.keys()]
        .filter((file) => file.startsWith(prefix))
        .map((file) => `${uri}/${file.slice(prefix.length).split("/")[0]}`),
    );
    return children.size > 0 ? ok([...children]) : refusal(404, "NOT_FOUND");
  }

  function onSession(method, name, action, body) {
    if (action === "/messages/batch" && !sessions.has(name)) sessions.set(name, newSession());
    const session = sessions.get(name);
    if (!session) return refusal(404, "NOT_FOUND");
    if (method === "DELETE") return ok(sessions.delete(name));
    if (session.torn) return refusal(400, "INVALID_ARGUMENT");
    if (action === "/messages/batch") {
      const texts = body.messages.flatMap((message) => message.parts.map((part) => part.text ?? part.tool_output));
      if (body.messages.length > 100 || texts.some((text) => !text.isWellFormed() || text.length > 2 ** 22))
        return refusal(400, "INVALID_ARGUMENT");
      const added = body.messages.map((message) => ({ id: `liveRow${++rows}`, ...message }));
      if (!vault.take(name, added))
        return refusal(400, "INVALID_ARGUMENT", {}, "Content contains a Privacy value mapped to multiple fields");
      session.live.push(...added);
    }
    if (action === "/config") session.policy = body.auto_commit_policy;
    if (action === "/commit") {
      const number = session.live.length > 0 && session.archives.push(session.live.splice(0));
      if (number) memory.isSlow ? running.add(session.archives.at(-1)) : extract(session.archives.at(-1));
      return ok({ archive_uri: number ? `${root}${name}/history/archive_${String(number).padStart(3, "0")}` : null });
    }
    const { live, born: created_at, policy: auto_commit_policy } = session;
    return ok({ session_id: name, uri: root + name, message_count: live.length, created_at, auto_commit_policy });
  }

  const holds = (name, row) => [...memory.archived(name), ...(sessions.get(name)?.live ?? [])].includes(row);

  function answer(url, { method, body: text }) {
    const { pathname, searchParams } = new URL(url);
    const path = pathname.replace("/api/v1", "");
    const body = text && JSON.parse(text);
    if (path === "/health") return reply({ status: "ok", version: "0.5.2" });
    if (path === "/system/status") return ok({ user: memory.user });
    if (path === "/content/read" || path === "/fs/ls") return browse(path.split("/")[2], searchParams.get("uri"));
    if (path === "/fs/mkdir") return ok({});
    if (path === "/fs/tree") return tree(searchParams.get("uri"));
    if (path === "/fs" && searchParams.get("uri") === noteUri) return ok((memory.note = undefined));
    if (path === "/fs") return ok(memories.files.delete(searchParams.get("uri")));
    if (path === "/content/write") return ok(memories.write(body.uri, vault.hide(body.content)));
    if (path === "/content/batch-write") return body.operations[0].uri === noteUri ? writeNote(body) : correct(body);
    if (path.startsWith("/privacy-configs/")) return onVault(method, path, searchParams.get("field"));
    if (path === "/search/grep")
      return ok({
        matches: vault.sessionsUsing(body.pattern, holds).map((name) => ({ uri: `${root}${name}/messages.jsonl` })),
      });
    if (path === "/search/find")
      return ok({
        memories: [...memories.files.keys()]
          .filter((uri) => body.target_uri?.some((folder) => uri.startsWith(`${folder}/`)) ?? true)
          .reverse()
          .slice(0, body.limit)
          .map((uri) => ({ uri, abstract: memories.text(uri), score: 1 })),
      });
    if (!path.startsWith("/sessions")) return refusal(404, "NOT_FOUND");
    if (path !== "/sessions") return onSession(method, ...path.match(/^\/sessions\/([^/]+)(.*)/).slice(1), body);
    if (sessions.has(body.session_id)) return refusal(409, "ALREADY_EXISTS");
    sessions.set(body.session_id, newSession({ policy: body.auto_commit_policy }));
    return onSession(method, body.session_id, "");
  }

  const memory = {
    user,
    sessions,
    vault,
    /** The text of the lease file. */
    note: undefined,
    memories,
    extracts: true,
    /** If true, extractions run until `finishExtractions` is called. */
    isSlow: false,
    finishExtractions: () => [...running].map(extract),
    requests: [],
    /** Lets a test answer a request, or throw, in place of the server. `land` carries the request out. */
    intercept: undefined,
    archived: (name) => sessions.get(name)?.archives.flat() ?? [],
    archivedIds: (name) => memory.archived(name).map((row) => row.source_message_ids?.[0]),
    tear: (name, torn = "live file") => Object.assign(sessions.get(name), { torn }),
    async fetch(url, init) {
      const request = { method: init.method, path: new URL(url).pathname, url, body: init.body, headers: init.headers };
      memory.requests.push(request);
      return (await memory.intercept?.(request, () => answer(url, init))) ?? answer(url, init);
    },
  };
  return memory;
}
