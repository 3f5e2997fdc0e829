// What the fake engines have in common: a `fetch` that a test can intercept, event streams, and a loopback port.
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";

export const json = (body, status = 200, headers = {}) =>
  new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json", ...headers } });

/** `answer` takes the arguments of `fetch`. */
export function createFakeServer(answer) {
  const streams = new Set();
  const encoder = new TextEncoder();
  const server = {
    requests: [],
    /** Lets a test answer a request, or throw, in place of the engine. */
    intercept: undefined,

    listen(signal, greeting) {
      const body = new ReadableStream({
        start(stream) {
          streams.add(stream);
          stream.enqueue(encoder.encode(greeting));
          signal?.addEventListener("abort", () => streams.delete(stream) && stream.error(signal.reason));
        },
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    },
    listeners: () => streams.size,
    write(text) {
      for (const stream of streams) stream.enqueue(typeof text === "string" ? encoder.encode(text) : text);
    },
    cut() {
      for (const stream of streams) stream.error(new Error("cut"));
      streams.clear();
    },
    async fetch(url, init = {}) {
      server.requests.push(url.replace(/^http:\/\/[^/]+/, ""));
      return (await server.intercept?.(url, init)) ?? answer(url, init);
    },
    /** Serves the fake on a loopback port, for a browser. */
    async serve() {
      const listening = createServer((req, res) => {
        const gone = new AbortController();
        res.once("close", () => gone.abort());
        const send = (reply) =>
          Readable.fromWeb(reply.body)
            .on("error", () => res.destroy())
            .pipe(res.writeHead(reply.status, Object.fromEntries(reply.headers)));
        const init = { method: req.method, headers: req.headers, signal: gone.signal };
        server.fetch(`http://engine${req.url}`, init).then(send, () => res.destroy());
      });
      await once(listening.listen(0, "127.0.0.1").unref(), "listening");
      return `http://127.0.0.1:${listening.address().port}`;
    },
  };
  return server;
}
