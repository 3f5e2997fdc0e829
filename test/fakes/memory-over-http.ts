// The fake OpenViking on loopback, with a store for each user, for tests that put a proxy in front of it.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createFakeMemory } from "./memory.ts";

export async function serveFakeMemory() {
  const users = new Map();
  const of = (user) => users.get(user) ?? users.set(user, createFakeMemory(user)).get(user);
  async function answer(req, res) {
    const init = { method: req.method, headers: req.headers, body: (await text(req)) || undefined };
    const reply = await of(req.headers["x-openviking-user"]).fetch(`http://memory${req.url}`, init);
    res.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }
  const server = createServer((req, res) => void answer(req, res).catch(() => res.destroy()));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, of };
}
