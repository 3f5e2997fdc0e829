// The HTTP client for OpenCode 1. Every request is a GET, so nothing here can change the engine.

import * as v from "valibot";
import { isFailureOfKind, RequestFailure } from "../../../connection/failure";
import { field, listField, textField } from "../../../connection/fields";
import { byPosition, type SessionId } from "../../../transcript/ids";
import type { SourceMessage } from "../../../transcript/raw";
import type { AgentRequest } from "../../../transcript/run-state";
import type { Engine, EngineAccess, Listing } from "../../http/engine";
import { readEvents } from "../../http/event-stream";
import {
  createHttp,
  HEALTH_MS,
  queryString,
  type Reply,
  readPage,
  unlessAnyFails,
  validRows,
} from "../../http/request";
import { toProjects } from "../projects";
import { askOf, RequestSchema, retryOf, StatusSchema } from "./activity";
import { ON_SECOND_RUNTIME } from "./advice";
import { readFrame } from "./events";
import { toMessage, toSession } from "./records";
import { EngineMessageSchema, FORMAT, SessionInfoSchema } from "./shapes";

const route = (id: SessionId): string => `/session/${encodeURIComponent(id)}`;
const cursorOf = ({ headers }: Reply): string | undefined => headers.get("x-next-cursor") ?? undefined;

export function createEngine(access: EngineAccess): Engine {
  const { url, password, limit } = access;
  const notOpenCode = (): RequestFailure =>
    new RequestFailure("wrong-server", `${url} answers, but is not an OpenCode server`);

  const http = createHttp({ ...access, username: access.username || "opencode" }, ({ ok, status }, body) => {
    if (status === 401 || status === 403)
      return new RequestFailure(
        "auth",
        password ? `${url} refused the user name or password` : `${url} needs a password`,
      );
    // Unknown routes answer 200 with the web UI's page.
    if (ok || (status === 404 && body === undefined)) return notOpenCode();
    const reason = [textField(body, "name"), textField(body, "data", "message")].filter(Boolean).join(": ");
    const kind = status === 404 ? "not-found" : "failed";
    return new RequestFailure(kind, `OpenCode answered ${status} ${reason}`.trim(), status);
  });

  function listing<Row, T>(schema: v.GenericSchema<unknown, Row>, convert: (row: Row) => T, reply: Reply): Listing<T> {
    if (!Array.isArray(reply.body)) throw notOpenCode();
    const { items, skipped } = validRows(schema, reply.body);
    return { items: items.map(convert), skipped, cursor: cursorOf(reply) };
  }

  async function messages(id: SessionId, count: number, before?: string): Promise<Listing<SourceMessage>> {
    const reply = await readPage(http, `${route(id)}/message?${queryString({ limit: count, before })}`, count);
    if (reply.body === undefined)
      return count > 1
        ? messages(id, Math.ceil(count / 8), before)
        : { items: [], skipped: 1, cursor: cursorOf(reply) };
    const page = listing(EngineMessageSchema, toMessage, reply);
    page.items.sort(byPosition);
    return page;
  }

  async function asksOf(about: AgentRequest["about"], id: SessionId, directory: string): Promise<AgentRequest[]> {
    const { body } = await http.json(`/${about}?${queryString({ directory })}`);
    const requests = validRows(RequestSchema, listField(body)).items;
    return requests.filter(({ sessionID }) => sessionID === id).map((request) => askOf(about, request));
  }

  return {
    url,
    format: FORMAT,
    messages,
    async version() {
      const { body } = await http.json("/global/health", { withinMs: HEALTH_MS }).catch((error: unknown) => {
        throw isFailureOfKind(error, "not-found") ? notOpenCode() : error;
      });
      const version = textField(body, "version");
      if (version === undefined || field(body, "healthy") === undefined) throw notOpenCode();
      return version;
    },
    async *events(signal) {
      const body = await http.stream("/global/event", signal);
      if (body) yield* readEvents(body, readFrame, limit);
    },
    sessions: async (options) =>
      listing(
        SessionInfoSchema,
        toSession,
        await http.json(`/experimental/session?archived=true&${queryString(options)}`),
      ),
    async session(id) {
      const parsed = v.safeParse(SessionInfoSchema, (await http.json(route(id))).body);
      if (!parsed.success) throw new RequestFailure("failed", "OpenCode's description of the session cannot be read");
      return toSession(parsed.output);
    },
    // Without a directory, the engine would load the folder that it was started in, and run its plugins.
    projects: async (directory) =>
      toProjects((await http.json(`/project?${queryString({ directory })}`)).body, "worktree"),
    async activity(id, directory) {
      const { body } = await http.json(`/session/status?${queryString({ directory })}`);
      const status = v.safeParse(StatusSchema, field(body, id));
      if (!status.success || status.output.type === "idle") return undefined;
      const asks = await unlessAnyFails([asksOf("permission", id, directory), asksOf("question", id, directory)]);
      return { asks, retry: retryOf(status.output) };
    },
    async whyUnrecordable(id) {
      // Engines without the second runtime lack the route, or refuse it.
      const rows = listField((await http.json(`/api${route(id)}/message`).catch(() => undefined))?.body, "data");
      const hasTurns = rows.some((row) => /^(user|assistant)$/.test(textField(row, "type") ?? ""));
      return hasTurns ? ON_SECOND_RUNTIME : undefined;
    },
  };
}
