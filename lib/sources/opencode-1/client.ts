// Reads OpenCode 1. Every request is a GET: nothing here can change the engine.
import * as v from "valibot";
import { failedAs, RequestFailure } from "../../connection/failure";
import { field, textField } from "../../connection/fields";
import type { SessionId } from "../../transcript/ids";
import type { SourceMessage } from "../../transcript/raw";
import { type Engine, type EngineAccess, FRAME_LIMIT, type Listing } from "../engine";
import { readEvents } from "../event-stream";
import { ON_SECOND_RUNTIME } from "./advice";
import { readFrame } from "./events";
import { toMessage, toSession } from "./records";
import { EngineMessageSchema, FORMAT, SessionInfoSchema } from "./shapes";

/** An engine that is starting can accept a connection and never answer it. */
const HEALTH_MS = 5000;

function capped(limit: number, onPast: () => void): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(piece, out) {
      size += piece.length;
      if (size <= limit) return out.enqueue(piece);
      onPast();
      out.terminate();
    },
  });
}

export function createEngine({
  url,
  username,
  password,
  timeoutMs,
  fetch,
  signal: ended,
  limit = FRAME_LIMIT,
}: EngineAccess): Engine {
  const credentials = String.fromCharCode(...new TextEncoder().encode(`${username || "opencode"}:${password}`));
  const headers: Record<string, string> = password ? { authorization: `Basic ${btoa(credentials)}` } : {};
  const notOpenCode = (): RequestFailure =>
    new RequestFailure("wrong-server", `${url} answers, but is not an OpenCode server`);
  const timedOut = (): RequestFailure => new RequestFailure("failed", "The engine did not answer in time");

  async function get(path: string, type: string, signal: AbortSignal): Promise<Response> {
    // With credentials, a 401 would open the browser's password dialog.
    const res = await fetch(url + path, { headers, signal, credentials: "omit", cache: "no-store" }).catch(() => {
      throw signal.aborted ? timedOut() : new RequestFailure("unreachable", `Nothing answers at ${url}`);
    });
    const rightType = res.headers.get("content-type")?.includes(type);
    if (res.ok && rightType) return res;
    const body: unknown = await res.json().catch(() => undefined);
    if (res.status === 401 || res.status === 403) {
      throw new RequestFailure(
        "auth",
        password ? `${url} refused the user name or password` : `${url} needs a password`,
      );
    }
    // Unknown routes answer 200 with the web UI's page.
    if (res.ok || (res.status === 404 && !rightType)) throw notOpenCode();
    const reason = [textField(body, "name"), textField(body, "data", "message")].filter(Boolean).join(": ");
    throw new RequestFailure(
      res.status === 404 ? "not-found" : "failed",
      `The engine answered ${res.status} ${reason}`.trim(),
      res.status,
    );
  }

  /** `body` is undefined if it is past the limit. */
  async function read(path: string, withinMs = timeoutMs): Promise<{ body: unknown; cursor?: string }> {
    const signal = AbortSignal.any([AbortSignal.timeout(withinMs), ...(ended ? [ended] : [])]);
    const res = await get(path, "json", signal);
    const cursor = res.headers.get("x-next-cursor") ?? undefined;
    let tooLarge = false;
    const counted = res.body?.pipeThrough(capped(limit, () => (tooLarge = true)));
    try {
      return { body: await new Response(counted).json(), cursor };
    } catch {
      if (tooLarge) return { body: undefined, cursor };
      throw signal.aborted ? timedOut() : new RequestFailure("failed", "The engine's reply was cut short");
    }
  }

  function listing<Row, T>(
    schema: v.GenericSchema<unknown, Row>,
    convert: (row: Row) => T,
    { body, cursor }: { body: unknown; cursor?: string },
  ): Listing<T> {
    if (!Array.isArray(body)) throw notOpenCode();
    const items = body
      .map((row) => v.safeParse(schema, row))
      .flatMap((parsed) => (parsed.success ? [convert(parsed.output)] : []));
    return { items, skipped: body.length - items.length, cursor };
  }

  const query = (values: Record<string, string | number | undefined>): string =>
    String(
      new URLSearchParams(
        Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
      ),
    );
  const route = (id: SessionId): string => `/session/${encodeURIComponent(id)}`;

  async function messages(id: SessionId, count: number, before?: string): Promise<Listing<SourceMessage>> {
    const reply = await read(`${route(id)}/message?${query({ limit: count, before })}`);
    if (reply.body !== undefined) return listing(EngineMessageSchema, toMessage, reply);
    return count > 1 ? messages(id, Math.ceil(count / 8), before) : { items: [], skipped: 1, cursor: reply.cursor };
  }

  return {
    url,
    format: FORMAT,
    messages,
    async version() {
      const { body } = await read("/global/health", Math.min(timeoutMs, HEALTH_MS)).catch((error: unknown) => {
        throw failedAs(error, "not-found") ? notOpenCode() : error;
      });
      const version = textField(body, "version");
      if (version === undefined || field(body, "healthy") === undefined) throw notOpenCode();
      return version;
    },
    async *events(signal) {
      const { body } = await get("/global/event", "text/event-stream", signal);
      if (body) yield* readEvents(body, readFrame, limit);
    },
    sessions: async (options) =>
      listing(SessionInfoSchema, toSession, await read(`/experimental/session?archived=true&${query(options)}`)),
    async session(id) {
      const parsed = v.safeParse(SessionInfoSchema, (await read(route(id))).body);
      if (!parsed.success) throw new RequestFailure("failed", "The engine's description of the session cannot be read");
      return toSession(parsed.output);
    },
    async isBusy(id, directory) {
      const status = textField((await read(`/session/status?${query({ directory })}`)).body, id, "type");
      return status !== undefined && status !== "idle";
    },
    async whyUnrecordable(id) {
      // Engines without the second runtime lack the route, or refuse it.
      const rows = field((await read(`/api${route(id)}/message`).catch(() => undefined))?.body, "data");
      const hasTurns =
        Array.isArray(rows) && rows.some((row) => /^(user|assistant)$/.test(textField(row, "type") ?? ""));
      return hasTurns ? ON_SECOND_RUNTIME : undefined;
    },
  };
}
