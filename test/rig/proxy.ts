// Stands between the extension and a real server, to watch its requests and to make them go wrong.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Seen {
  method: string;
  path: string;
  body: string;
  at: number;
  closedAt?: number;
  /**
   * Whether an event stream has reported a session. Its greeting comes just before the engine subscribes it, so only
   * this shows that it is live.
   */
  hasReportedSession?: boolean;
}

export type Fault =
  | { kind: "lose-request" | "lose-reply" | "hang" }
  /** The caller's connection breaks now, and the server gets the request once `wait` has resolved. */
  | { kind: "late"; wait: () => Promise<unknown> }
  | { kind: "answer"; status: number; body?: object; headers?: Record<string, string> };

export interface Proxy {
  url: string;
  seen: Seen[];
  /** Returns the fault to apply to a request, if any. */
  fault: (seen: Seen) => Fault | undefined;
  /** Browsers silently repeat a request whose reused connection breaks, which hides a fault or adds one. */
  keepAlive: boolean;
  /** Breaks every open event stream. */
  cut(): void;
  /** Open event streams go quiet without closing. */
  silence(): void;
  /** Resolves when every late request has landed. */
  settled(): Promise<unknown>;
  stop(): void;
}

export const isStream = (seen: Seen): boolean => /^\/(global|api)\/event$/.test(seen.path);
export const isAppend = (seen: Seen): boolean => seen.path.endsWith("/messages/batch");

/** `added` are headers that each request gets. */
export async function startProxy(
  target: string,
  tls?: { key: string; cert: string },
  added: Record<string, string> = {},
): Promise<Proxy> {
  const streams = new Map<ServerResponse, IncomingMessage>();
  const late: Promise<unknown>[] = [];

  async function forward({ method, url, headers }: IncomingMessage, body: Buffer): Promise<IncomingMessage> {
    const { host: _, ...rest } = headers;
    const [reply] = await once(
      request(target + url, { method, headers: { ...rest, ...added }, agent: false }).end(body),
      "response",
    );
    return reply;
  }

  async function handle(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const body = await buffer(req);
    const seen: Seen = { method: req.method ?? "", path: req.url ?? "", body: body.toString(), at: Date.now() };
    proxy.seen.push(seen);
    res.once("close", () => (seen.closedAt = Date.now()));
    const fault = proxy.fault(seen);
    if (fault?.kind === "hang") return;
    if (fault?.kind === "answer") {
      res
        .writeHead(fault.status, { "content-type": "application/json", ...fault.headers })
        .end(JSON.stringify(fault.body ?? {}));
      return;
    }
    if (fault?.kind === "late")
      late.push(
        fault
          .wait()
          .then(async () => buffer(await forward(req, body)))
          .catch(() => {}),
      );
    if (fault?.kind === "lose-reply") await buffer(await forward(req, body));
    if (fault) return void res.destroy();
    const reply = await forward(req, body);
    res.writeHead(reply.statusCode ?? 502, { ...reply.headers, connection: proxy.keepAlive ? "keep-alive" : "close" });
    reply.on("error", () => res.destroy()).pipe(res);
    if (isStream(seen)) {
      streams.set(res, reply);
      reply.on("data", (chunk) => (seen.hasReportedSession ||= String(chunk).includes("session.created")));
    }
    res.once("close", () => {
      streams.delete(res);
      reply.destroy();
    });
  }

  const listener = (req: IncomingMessage, res: ServerResponse): void =>
    void handle(req, res).catch(() => res.destroy());
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy: Proxy = {
    url: `http${tls ? "s" : ""}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen: [],
    fault: () => undefined,
    keepAlive: false,
    cut() {
      for (const res of streams.keys()) res.destroy();
    },
    silence() {
      for (const [res, reply] of streams) reply.unpipe(res);
    },
    settled: () => Promise.all(late),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return proxy;
}
