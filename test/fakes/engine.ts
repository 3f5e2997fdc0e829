// A fake OpenCode 1, for unit tests, injected faults and replayed streams. The contract tests check that it behaves
// like the real one.
import { createFakeServer, json } from "./server.ts";

const byTime = (a, b) => a.info.time.created - b.info.time.created || (a.info.id < b.info.id ? -1 : 1);

export const frame = (type, properties = {}) =>
  `data: ${JSON.stringify({ directory: "/home/dev/app", payload: { id: "evt_0", type, properties } })}\n\n`;

export function createFakeEngine() {
  const sessions = new Map();
  const asked = new Map();

  /** Stores an event as the real engine does. The real engine does not store streamed text. */
  function store({ type, properties: p }) {
    const session = sessions.get(p?.sessionID ?? p?.part?.sessionID ?? p?.info?.sessionID ?? p?.info?.id);
    const message = session?.messages.get(p.messageID ?? p.part?.messageID ?? p.info?.id);
    if (type === "session.created") sessions.set(p.info.id, { info: p.info, messages: new Map() });
    else if (!session) return;
    else if (type === "session.updated") session.info = p.info;
    else if (type === "session.deleted") sessions.delete(p.info.id);
    else if (type.endsWith(".asked")) asked.set(p.id, { route: `/${type.split(".")[0]}`, request: p });
    else if (p.requestID) asked.delete(p.requestID);
    else if (type === "session.status") session.status = p.status;
    else if (type === "message.updated")
      session.messages.set(p.info.id, { info: p.info, parts: message?.parts ?? new Map() });
    else if (type === "message.removed") session.messages.delete(p.messageID);
    else if (type === "message.part.updated") message?.parts.set(p.part.id, p.part);
    else if (type === "message.part.removed") message?.parts.delete(p.partID);
  }

  const messagesOf = (id) =>
    [...sessions.get(id).messages.values()]
      .sort(byTime)
      .map(({ info, parts }) => ({ info, parts: [...parts.values()] }));

  function list(query) {
    const [limit, start, cursor] = ["limit", "start", "cursor"].map((name) =>
      query.has(name) ? Number(query.get(name)) : undefined,
    );
    const all = [...sessions.values()]
      .map(({ info }) => info)
      .filter(({ time }) => time.updated >= (start ?? 0) && time.updated < (cursor ?? Infinity));
    const page = all.sort((a, b) => b.time.updated - a.time.updated).slice(0, limit ?? 100);
    return json(page, 200, all.length > page.length ? { "x-next-cursor": String(page.at(-1).time.updated) } : {});
  }

  function page(id, query) {
    const all = messagesOf(id);
    const end = query.has("before") ? all.findIndex(({ info }) => info.id === query.get("before")) : all.length;
    const start = Math.max(0, end - Number(query.get("limit") ?? end));
    return json(all.slice(start, end), 200, start > 0 ? { "x-next-cursor": all[start].info.id } : {});
  }

  function answer(url, { signal }) {
    const { pathname, searchParams } = new URL(url);
    const [, id, rest] = pathname.match(/^\/session\/(ses[^/]+)(\/message)?$/) ?? [];
    if (pathname === "/global/health") return json({ healthy: true, version: "1.19.5" });
    if (pathname === "/global/event") return engine.listen(signal, frame("server.connected"));
    if (pathname === "/experimental/session") return list(searchParams);
    if (pathname === "/permission" || pathname === "/question")
      return json([...asked.values()].flatMap(({ route, request }) => (route === pathname ? request : [])));
    if (pathname === "/project") return json(engine.projects);
    if (pathname === "/session/status")
      return json(
        Object.fromEntries(
          [...sessions].flatMap(([key, { status }]) => (status && status.type !== "idle" ? [[key, status]] : [])),
        ),
      );
    if (!id) return new Response("<!doctype html>", { headers: { "content-type": "text/html" } });
    if (!sessions.has(id)) return json({ name: "NotFoundError", data: { message: `Session not found: ${id}` } }, 404);
    return rest ? page(id, searchParams) : json(sessions.get(id).info);
  }

  const engine = Object.assign(createFakeServer(answer), {
    sessions,
    projects: [],
    messagesOf,
    store,
    emit(...events) {
      for (const event of events) store(event);
      engine.write(events.map(({ type, properties }) => frame(type, properties)).join(""));
    },
    /** As `opencode import` does, with no events. */
    load({ info, messages }) {
      const entries = messages.map((message) => [
        message.info.id,
        { info: message.info, parts: new Map(message.parts.map((part) => [part.id, part])) },
      ]);
      sessions.set(info.id, { info, messages: new Map(entries) });
    },
  });
  return engine;
}
