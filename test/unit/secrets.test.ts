// Passwords and keys outlast edits to the settings, and go only to their own servers.
import fc from "fast-check";
import { expect, test } from "vitest";
import { passwordFor } from "../../lib/settings/secrets.ts";
import { DEFAULT_ENGINE } from "../../lib/settings/settings.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { running } from "../fakes/running.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { slowRuns } from "../tags.ts";

/** The secrets are written as slowly as `delays` says, in milliseconds for each write. */
async function install(delays = []) {
  const [service, memory, requests] = [createFakeEngine2(), createFakeMemory(), []];
  const noting = (server) => ({
    fetch(url, init) {
      requests.push(`${url} ${JSON.stringify([...new Headers(init?.headers)])}`);
      return server.fetch(url, init);
    },
  });
  let secrets = { memoryKey: "", passwords: {} };
  const host = {
    readSecrets: async () => secrets,
    async writeSecrets(next) {
      await new Promise((resolve) => setTimeout(resolve, delays.shift() ?? 0));
      secrets = next;
    },
  };
  const k = await running({ engine: noting(service), memory: noting(memory), engines: [], listening: false, host });
  return { ...k, requests, secrets: () => secrets, pair: (url = SERVICE) => k.commands.pair(service.pairingLink(url)) };
}

test("a pairing survives another spelling of its address, and a mistyped one, and ends with its engine", async () => {
  const k = await install();
  await k.pair();
  const token = passwordFor(k.secrets(), SERVICE);
  const [respelt, mistyped] = ["http://localhost:49374", "http://localhost:4937"];
  for (const [savedUrl, url, password] of [
    [undefined, respelt, token],
    [respelt, mistyped, ""],
    [mistyped, SERVICE, token],
  ]) {
    await k.commands.saveEngines([{ url, savedUrl, username: "" }]);
    expect(passwordFor(k.secrets(), url)).toBe(password);
  }
  await expect.poll(async () => (await k.status())?.state).toBe("ok");
  await k.commands.saveEngines([{ url: DEFAULT_ENGINE, username: "" }]);
  expect([token.length > 0, k.secrets().passwords]).toEqual([true, {}]);
});

test("Disconnect keeps the key for its own server only, until it is removed", async () => {
  const k = await install();
  await k.commands.connectMemory({ ...LOGIN, key: "made-up-key" });
  await k.commands.disconnectMemory();
  async function isKeySentTo(url) {
    k.requests.length = 0;
    await k.commands.testMemory({ ...LOGIN, url });
    return k.requests.some((request) => request.startsWith(url) && request.includes("made-up-key"));
  }
  expect([await isKeySentTo("http://localhost:1933"), await isKeySentTo("http://127.0.0.1:1934")]).toEqual([
    true,
    false,
  ]);
  await k.commands.forgetMemoryKey();
  expect([await isKeySentTo(LOGIN.url), await k.commands.storedSecrets()]).toEqual([false, { passwords: [] }]);
});

test("commands that change secrets at once lose none, and no engine", async () => {
  const other = "http://127.0.0.1:49375";
  const property = fc.asyncProperty(fc.array(fc.nat(30), { minLength: 3, maxLength: 3 }), async (delays) => {
    const k = await install([...delays]);
    await Promise.all([k.pair(), k.commands.connectMemory({ ...LOGIN, key: "made-up-key" }), k.pair(other)]);
    const urls = (await readConfig(k.db)).settings.engines.map(({ url }) => url);
    const { memoryKey, passwords } = k.secrets();
    expect([memoryKey, Object.keys(passwords).sort(), urls.sort()]).toEqual([
      "made-up-key",
      [SERVICE, other],
      [SERVICE, other],
    ]);
    k.stop();
  });
  await fc.assert(property, slowRuns(20));
});
