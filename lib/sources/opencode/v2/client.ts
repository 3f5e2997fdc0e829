// The HTTP client for OpenCode 2. Only two requests are POSTs: renewing our token, and asking the memory plugin what it
// recalled. Only that request, and asking what a running session waits for, load a project's plugins.

import * as v from "valibot";
import { RequestFailure } from "../../../connection/failure";
import { field, listField, textField } from "../../../connection/fields";
import type { SessionId } from "../../../transcript/ids";
import type { SourceMessage } from "../../../transcript/raw";
import type { AgentRequest } from "../../../transcript/run-state";
import type { Engine, EngineAccess, Listing } from "../../http/engine";
import { readEvents } from "../../http/event-stream";
import { createHttp, HEALTH_MS, queryString, readPage, unlessAnyFails, validRows } from "../../http/request";
import { toProjects } from "../projects";
import { askOf, RequestSchema, retryOf } from "./activity";
import { createFrameReader } from "./events";
import { createPairing, whyRefused } from "./pairing";
import { askForRecalls } from "./recalls";
import { toMessages, toSession } from "./records";
import { FORMAT, MessageSchema, SessionInfoSchema } from "./shapes";

/** The engine refuses a larger page. */
const MAX_PAGE_SIZE = 200;

const route = (id: SessionId): string => `/api/session/${encodeURIComponent(id)}`;

export function createEngine(access: EngineAccess): Engine {
  const { url, password, limit } = access;
  const notOpenCode = (): RequestFailure =>
    new RequestFailure("wrong-server", `${url} answers, but is not an OpenCode server`);

  // The engine accepts no other user name.
  const http = createHttp({ ...access, username: "opencode" }, ({ ok, status }, body) => {
    const tag = textField(body, "_tag");
    if (tag === "UnauthorizedError")
      return new RequestFailure("auth", `OpenCode 2 at ${new URL(url).host} ${whyRefused(password, Date.now())}`);
    if (ok || (status < 500 && tag === undefined)) return notOpenCode();
    const reason = [tag, textField(body, "message")].filter(Boolean).join(": ");
    const kind = status === 404 ? "not-found" : "failed";
    return new RequestFailure(kind, `OpenCode answered ${status} ${reason}`.trim(), status);
  });

  /** The engine returns a cursor with every non-empty page, even the last. */
  function listing<Row>(schema: v.GenericSchema<unknown, Row>, body: unknown, count: number): Listing<Row> {
    const rows = field(body, "data");
    if (!Array.isArray(rows)) throw notOpenCode();
    return { ...validRows(schema, rows), cursor: rows.length < count ? undefined : textField(body, "cursor", "next") };
  }

  async function messages(id: SessionId, wanted: number, cursor?: string): Promise<Listing<SourceMessage>> {
    const count = Math.min(wanted, MAX_PAGE_SIZE);
    const { body } = await readPage(http, `${route(id)}/message?${queryString({ limit: count, cursor })}`, count);
    // The cursor is in the body too, so messages older than an oversized one cannot be reached.
    if (body === undefined) return count > 1 ? messages(id, Math.ceil(count / 8), cursor) : { items: [], skipped: 1 };
    const page = listing(MessageSchema, body, count);
    return { ...page, items: toMessages(page.items.reverse()) };
  }

  async function asksOf(about: AgentRequest["about"], path: string): Promise<AgentRequest[]> {
    const requests = listField((await http.json(path)).body, "data");
    return validRows(RequestSchema, requests).items.map((request) => askOf(about, request));
  }

  return {
    url,
    format: FORMAT,
    messages,
    pairing: createPairing(http, password),
    recalls: (id, directory) => askForRecalls(http, id, directory),
    async version() {
      const { body } = await http.json("/api/info", { withinMs: HEALTH_MS });
      const version = textField(body, "version");
      if (version === undefined || field(body, "pid") === undefined) throw notOpenCode();
      return version;
    },
    async *events(signal) {
      const body = await http.stream("/api/event", signal);
      if (body) yield* readEvents(body, createFrameReader(), limit);
    },
    async sessions({ limit: count, start = 0, cursor }) {
      const { body } = await http.json(`/api/session?${queryString({ limit: count, cursor })}`);
      const page = listing(SessionInfoSchema, body, count);
      const items = page.items.map(toSession).filter(({ about }) => about.updated >= start);
      return { ...page, items, cursor: items.length < page.items.length ? undefined : page.cursor };
    },
    async session(id) {
      const parsed = v.safeParse(SessionInfoSchema, field((await http.json(route(id))).body, "data"));
      if (!parsed.success) throw new RequestFailure("failed", "OpenCode's description of the session cannot be read");
      return toSession(parsed.output);
    },
    projects: async () => toProjects((await http.json("/api/project")).body, "canonical"),
    async activity(id) {
      if (field((await http.json("/api/session/active")).body, "data", id) === undefined) return undefined;
      const [asks, [last]] = await Promise.all([
        unlessAnyFails([asksOf("permission", `${route(id)}/permission`), asksOf("question", `${route(id)}/form`)]),
        messages(id, 1).then(({ items }) => items),
      ]);
      // The `retry` field stays on a message while the next attempt streams.
      const retry = last?.parts.length === 0 ? field(last.info, "retry") : undefined;
      return { asks, retry: retry ? retryOf(retry) : undefined };
    },
    whyUnrecordable: async () => undefined,
  };
}
