import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BROWSERS } from "../../scripts/tools.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, sessionEvents } from "../fakes/transcripts.ts";
import { launch } from "../rig/browser.ts";
import { hostPrompt } from "../rig/host-prompt.ts";
import { memoryClient, startMemoryServer } from "../rig/memory-server.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { fill, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const ROOT_KEY = "root-key-for-tests";
let keyed;
let trusted;
let userKey;
let remote;

function certificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch("tls"), name));
  execFileSync(
    "openssl",
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      cert,
      "-days",
      "2",
      "-subj",
      "/CN=memory.test",
      "-addext",
      "subjectAltName=DNS:memory.test",
    ],
    { stdio: "ignore" },
  );
  return { key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") };
}

beforeAll(async () => {
  const model = await startModel();
  [keyed, trusted] = await Promise.all(
    ["api_key", "trusted"].map((auth_mode) => startMemoryServer(model, { auth_mode, root_api_key: ROOT_KEY })),
  );
  userKey = (
    await memoryClient(keyed.url, "", bearer(ROOT_KEY)).api("POST", "/admin/accounts", {
      account_id: "acme",
      admin_user_id: "dev",
    })
  ).result.user_key;
  const proxy = await startProxy(keyed.url, certificate());
  remote = { url: proxy.url.replace("127.0.0.1", "memory.test"), seen: proxy.seen };
});

test("with API keys, /health takes no key and the root key, but refuses a wrong one; sessions take a user key only", async () => {
  const keys = [undefined, "wrong", ROOT_KEY, userKey];
  const statuses = (path) =>
    Promise.all(keys.map(async (key) => (await fetch(keyed.url + path, { headers: key && bearer(key) })).status));
  expect([await statuses("/health"), await statuses("/api/v1/sessions")]).toEqual([
    [200, 401, 200, 200],
    [401, 401, 403, 200],
  ]);
});

describe.each(BROWSERS)("real servers with keys, from %s", (name) => {
  const engine = createFakeEngine();
  let ext;
  let options;
  let prompt;
  beforeAll(async () => {
    prompt = await hostPrompt(name);
    ext = await launch(name, {
      display: prompt.display,
      defaults: { engine: await engine.serve() },
      acceptInsecureCerts: true,
      args: name === "chromium" ? ["--ignore-certificate-errors"] : [],
    });
    options = await ext.open("options.html");
    await until("the stream", engine.listeners);
  });
  afterAll(() => ext.close().then(prompt.stop));

  const section = () => text(options, "#memory");
  async function connect(fields) {
    for (const [label, value] of Object.entries(fields)) await fill(options, label, value, "#memory");
    await press(options, "Connect memory server");
  }
  async function expectDelivery(server, identity) {
    const session = conversation(Date.now(), 1, {}, () => [EXTRACTION.empty, "Done"]);
    engine.emit(...sessionEvents(session));
    await until("the session", async () => (await ext.rows("sessions")).some(({ id }) => id === session.info.id));
    await ext.commands.flush(session.info.id);
    await expect
      .poll(() => memoryClient(server.url, "", identity).archivedIds(`oc-${session.info.id}`))
      .toEqual(session.messages.map(({ info }) => info.id));
    await expect
      .poll(async () => (await ext.rows("sessions")).find(({ id }) => id === session.info.id).counts.committed)
      .toBe(2);
  }

  test("a wrong key and the root key are refused, keeping what was typed, and a user key delivers", async () => {
    for (const [key, reason] of [
      ["wrong", "Invalid API key"],
      [ROOT_KEY, "ROOT API keys cannot"],
    ]) {
      await connect({ "Memory server address": keyed.url, Key: key });
      await expect.poll(section).toContain(reason);
      expect(await options.$eval("#memory input[type=password]", (input) => input.value)).toBe(key);
    }
    await connect({ Key: userKey });
    await expect.poll(section).toContain("as acme/dev");
    await expectDelivery(keyed, bearer(userKey));
  });

  test("a remote host gets no request until the user allows it in the browser's own prompt", async () => {
    remote.seen.length = 0;
    const address = `${remote.url}/studio/`;
    await prompt.answer(ext, options, "deny", () => connect({ "Memory server address": address, Key: userKey }));
    await expect.poll(section).toContain("was not allowed");
    expect(remote.seen).toEqual([]);
    await prompt.answer(ext, options, "allow", () => press(options, "Connect memory server"));
    await expect.poll(section).toContain(`${remote.url} as acme/dev`);
  });

  test("over HTTPS it is known as the same server, and delivery goes on", async () => {
    expect((await ext.rows("messages")).map(({ state }) => state)).toEqual(["committed", "committed"]);
    await expectDelivery(keyed, bearer(userKey));
    expect(remote.seen.filter(isAppend)).toHaveLength(1);
  });

  test("a trusted server takes the account and the user", async () => {
    await press(options, "For a server in trusted mode");
    await connect({ "Memory server address": trusted.url, Key: ROOT_KEY, Account: "team", User: name });
    await press(options, "Send history too");
    await expect.poll(section).toContain(`as team/${name}`);
    await expectDelivery(trusted, { ...bearer(ROOT_KEY), "x-openviking-account": "team", "x-openviking-user": name });
  });

  test("the key is in storage.local, and nowhere in the database", async () => {
    expect(await ext.blank.evaluate("chrome.storage.local.get().then(JSON.stringify)")).toContain(ROOT_KEY);
    const stored = JSON.stringify(
      await Promise.all(["meta", "logs", "links", "commits", "outbox", "messages"].map((table) => ext.rows(table))),
    );
    for (const key of [ROOT_KEY, userKey]) expect(stored).not.toContain(key);
  });
});
