// A fake OpenCode 2, for unit tests, injected faults and replayed streams. It stores what a test loads into it, and
// streams the events that a test emits. The contract tests check that it behaves like the real one.
import { createFakeServer, json } from "./server.ts";

export const frame2 = (event) => `data: ${JSON.stringify(event)}\n\n`;

const refusal = (message) => json({ _tag: "UnauthorizedError", message }, 401);

/** `rows` are newest first. */
function page(rows, query) {
  const start = query.has("cursor") ? rows.findIndex(({ id }) => id === query.get("cursor")) + 1 : 0;
  const data = rows.slice(start, start + Number(query.get("limit") ?? 50));
  return json({ data, cursor: { next: data.at(-1)?.id ?? null } });
}

export function createFakeEngine2() {
  const sessions = new Map();
  const codes = new Set();
  let made = 0;

  function newCode() {
    codes.add(`code-${++made}`);
    return `code-${made}`;
  }

  function redeem(code) {
    if (!codes.delete(code)) return refusal("Pairing link expired or already used");
    const token = `${Math.floor(Date.now() / 1000 + engine.tokenDays * 86_400)}.${String(++made).padStart(43, "t")}`;
    engine.tokens.add(token);
    return json({ token });
  }

  function answer(url, { signal, headers, method }) {
    const { pathname, searchParams } = new URL(url);
    if (pathname.startsWith("/auth/connect/")) return redeem(pathname.split("/")[3]);
    if (!pathname.startsWith("/api/"))
      return new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
    const given = atob(headers?.authorization?.slice("Basic ".length) ?? "").replace("opencode:", "");
    if (given !== engine.password && !engine.tokens.has(given)) return refusal("Authentication required");
    if (pathname === "/api/info") return json({ version: engine.version, pid: 1 });
    if (pathname === "/api/pair" && method === "POST") return json({ code: newCode() });
    if (pathname === "/api/event") return engine.listen(signal, frame2({ type: "server.connected", data: {} }));
    if (pathname === "/api/session/active") return json({ data: {} });
    if (pathname === "/api/project") return json(engine.projects);
    if (pathname === "/api/rpc/openviking.controls/recall")
      return engine.recalls
        ? json({ output: { turns: engine.recalls } })
        : json({ _tag: "RpcError", type: "rpc.unavailable" }, 400);
    const infos = [...sessions.values()].map(({ info }) => info);
    if (pathname === "/api/session")
      return page(
        infos.sort((a, b) => b.time.updated - a.time.updated),
        searchParams,
      );
    const [, id, rest] = pathname.match(/^\/api\/session\/([^/]+)(\/message)?$/) ?? [];
    if (!sessions.has(id)) return json({ _tag: "SessionNotFoundError", message: `Session not found: ${id}` }, 404);
    const { info, messages } = sessions.get(id);
    return rest ? page(messages.toReversed(), searchParams) : json({ data: info });
  }

  const engine = Object.assign(createFakeServer(answer), {
    sessions,
    projects: [],
    /** The memory plugin's answer about recalls. Undefined if there is no plugin. */
    recalls: undefined,
    version: "2.2.5",
    password: "service-password",
    tokens: new Set(),
    tokenDays: 30,
    pairingLink: (origin) => `${origin}/auth/connect/${newCode()}`,
    /** Stores a session, given in the export format. */
    load: (session) => void sessions.set(session.info.id, session),
    emit: (...events) => engine.write(events.map(frame2).join("")),
  });
  return engine;
}
