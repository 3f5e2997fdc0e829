import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { connectEngines } from "../../lib/sources/registry.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

test("a request that is never answered runs out of time, also if garbage is collected meanwhile", async () => {
  const sockets = [];
  const fetch = (_, { signal }) =>
    new Promise((_, reject) => {
      sockets.push(reject);
      signal.addEventListener("abort", reject);
    });
  const { signal } = new AbortController();
  const access = { url: "http://127.0.0.1:4096", username: "", password: "", timeoutMs: 300, fetch, signal };
  const engines = await connectEngines(access);
  const failures = [];
  for (const engine of engines) engine.version().catch(({ message }) => failures.push(message));
  await expect.poll(() => sockets, { interval: 1 }).toHaveLength(2);
  collectGarbage();
  await expect
    .poll(() => failures, { timeout: 10_000 })
    .toEqual(["The agent did not answer in time", "The agent did not answer in time"]);
});
