// HTTP requests to an engine, with a time limit and a size limit. Each source decides what an unexpected response
// means.

import { stringToBase64 } from "uint8array-extras";
import * as v from "valibot";
import { RequestFailure } from "../../connection/failure";
import { parseJson } from "../parse-json";
import { type EngineAccess, FRAME_LIMIT, type Listing } from "./engine";
import { withoutLongStrings } from "./long-strings";

/** An engine that is starting can accept a connection and never answer it. */
export const HEALTH_MS = 5000;

export interface Reply {
  /** Undefined if the body exceeds the size limit. */
  body: unknown;
  headers: Headers;
}

export interface Http {
  /** With `shortened`, any string longer than a quarter of the limit is replaced by a placeholder. */
  json(
    path: string,
    options?: { method?: "POST"; body?: object; withinMs?: number; shortened?: boolean },
  ): Promise<Reply>;
  /** The body of a stream of server-sent events. */
  stream(path: string, signal: AbortSignal): Promise<ReadableStream<Uint8Array> | null>;
}

/** Turns a failed response, or one of the wrong content type, into an error. `body` is set if it is JSON. */
export type Explain = (res: Response, body: unknown) => RequestFailure;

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

const timedOut = (): RequestFailure => new RequestFailure("failed", "The agent did not answer in time");

export function createHttp(
  { url, username, password, timeoutMs, fetch, signal: ended, limit = FRAME_LIMIT }: EngineAccess,
  explain: Explain,
): Http {
  const login: Record<string, string> = password
    ? { authorization: `Basic ${stringToBase64(`${username}:${password}`)}` }
    : {};

  async function send(
    path: string,
    accept: string,
    signal: AbortSignal,
    method?: string,
    sent?: object,
  ): Promise<Response> {
    const headers = { ...login, accept, ...(sent && { "content-type": "application/json" }) };
    // If credentials were included, a 401 would open the browser's password dialog, and the cookie of the engine's own
    // pages would sign us in.
    const init = {
      method,
      headers,
      body: JSON.stringify(sent),
      signal,
      credentials: "omit",
      cache: "no-store",
    } as const;
    const res = await fetch(url + path, init).catch(() => {
      throw signal.aborted ? timedOut() : new RequestFailure("unreachable", `Nothing answers at ${url}`);
    });
    if (res.ok && res.headers.get("content-type")?.includes(accept)) return res;
    throw explain(res, await res.json().catch(() => undefined));
  }

  return {
    stream: async (path, signal) => (await send(path, "text/event-stream", signal)).body,
    async json(path, { method, body: sent, withinMs = timeoutMs, shortened } = {}) {
      // Kept in a variable that is used below: a timeout signal that only `AbortSignal.any` refers to can be
      // garbage-collected before it fires.
      const timeout = AbortSignal.timeout(Math.min(withinMs, timeoutMs));
      const signal = ended ? AbortSignal.any([timeout, ended]) : timeout;
      const { body, headers } = await send(path, "application/json", signal, method, sent);
      let tooLarge = false;
      const source = shortened ? body?.pipeThrough(withoutLongStrings(limit / 4)) : body;
      const counted = source?.pipeThrough(capped(limit, () => (tooLarge = true)));
      try {
        return { body: parseJson(await new Response(counted).text()), headers };
      } catch {
        if (tooLarge) return { body: undefined, headers };
        throw timeout.aborted ? timedOut() : new RequestFailure("failed", "The agent's reply was cut short");
      }
    },
  };
}

/** Reads a page of `count` messages. A single message that exceeds the limit is read again without its huge strings. */
export async function readPage(http: Http, path: string, count: number): Promise<Reply> {
  const reply = await http.json(path);
  return reply.body === undefined && count === 1 ? http.json(path, { shortened: true }) : reply;
}

/** Undefined values are omitted. */
export const queryString = (values: Record<string, string | number | undefined>): string =>
  String(
    new URLSearchParams(
      Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
    ),
  );

/** The rows that match `schema`, and the number that did not. */
export function validRows<Row>(schema: v.GenericSchema<unknown, Row>, rows: unknown[]): Listing<Row> {
  const items = rows
    .map((row) => v.safeParse(schema, row))
    .flatMap((parsed) => (parsed.success ? [parsed.output] : []));
  return { items, skipped: rows.length - items.length };
}

/** Concatenates several lists. Undefined if the request for any of them fails. */
export async function unlessAnyFails<T>(lists: Promise<T[]>[]): Promise<T[] | undefined> {
  try {
    return (await Promise.all(lists)).flat();
  } catch (error) {
    if (error instanceof RequestFailure) return undefined;
    throw error;
  }
}
