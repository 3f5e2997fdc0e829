// Memory servers that require an API key. Each is slow to start.
/** @module-tag long */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, sessionEvents } from "../fakes/transcripts.ts";
import { hostPrompt } from "../rig/host-prompt.ts";
import { memoryClient, startMemoryServer } from "../rig/memory-server.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { fill, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const ROOT_KEY = "root-key-for-tests";
let keyed;
let model;
let userKey;
let account;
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
  model = await startModel();
  keyed = await startMemoryServer(model, { auth_mode: "api_key", root_api_key: ROOT_KEY });
  const proxy = await startProxy(keyed.url, certificate());
  remote = { url: proxy.url.replace("127.0.0.1", "memory.test"), seen: proxy.seen };
});

// Each test gets its own account, so that no earlier browser holds the server lock.
beforeEach(async () => {
  account = `acme${randomUUID().slice(0, 8)}`;
  const admin = memoryClient(keyed.url, "", bearer(ROOT_KEY));
  userKey = (await admin.api("POST", "/admin/accounts", { account_id: account, admin_user_id: "dev" })).result.user_key;
  remote.seen.length = 0;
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

inEachBrowser("real servers with keys", (name) => {
  let engine;
  let ext;
  let options;
  let prompt;
  beforeEach(async () => {
    [engine, prompt] = [createFakeEngine(), await hostPrompt(name)];
    onTestFinished(() => prompt.stop());
    ext = await launchForTest(name, {
      display: prompt.display,
      defaults: { engine: await engine.serve() },
      acceptInsecureCerts: true,
      args: name === "chromium" ? ["--ignore-certificate-errors"] : [],
    });
    options = await ext.open("options.html");
    await until("the stream", engine.listeners);
  });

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

  async function expectOnlyInLocalStorage(key) {
    expect(await ext.blank.evaluate("chrome.storage.local.get().then(JSON.stringify)")).toContain(key);
    const tables = ["meta", "logs", "links", "commits", "outbox", "messages"];
    const stored = JSON.stringify(await Promise.all(tables.map((table) => ext.rows(table))));
    for (const secret of [ROOT_KEY, userKey]) expect(stored).not.toContain(secret);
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
    await expect.poll(section).toContain(`as ${account}/dev`);
    await expectDelivery(keyed, bearer(userKey));
    await expectOnlyInLocalStorage(userKey);
  });

  test("a remote host gets no request until the user allows it in the browser's own prompt, and is known as the same server", async () => {
    await connect({ "Memory server address": keyed.url, Key: userKey });
    await expect.poll(section).toContain(`as ${account}/dev`);
    await expectDelivery(keyed, bearer(userKey));
    const address = `${remote.url}/studio/`;
    await prompt.answer(ext, options, "deny", () => connect({ "Memory server address": address, Key: userKey }));
    await expect.poll(section).toContain("was not allowed");
    expect(remote.seen).toEqual([]);
    await prompt.answer(ext, options, "allow", () => press(options, "Connect memory server"));
    await expect.poll(section).toContain(`${remote.url} as ${account}/dev`);
    expect((await ext.messages()).map(({ state }) => state)).toEqual(["committed", "committed"]);
    await expectDelivery(keyed, bearer(userKey));
    expect(remote.seen.filter(isAppend)).toHaveLength(1);
  });

  test("a trusted server takes the account and the user", async () => {
    const trusted = await startMemoryServer(model, { auth_mode: "trusted", root_api_key: ROOT_KEY });
    onTestFinished(() => trusted.stop());
    await connect({ "Memory server address": keyed.url, Key: userKey });
    await expect.poll(section).toContain(`as ${account}/dev`);
    await expectDelivery(keyed, bearer(userKey));
    await press(options, "For a server in trusted mode");
    await connect({ "Memory server address": trusted.url, Key: ROOT_KEY, Account: "team", User: name });
    await press(options, "Send history too");
    await expect.poll(section).toContain(`as team/${name}`);
    await expectDelivery(trusted, { ...bearer(ROOT_KEY), "x-openviking-account": "team", "x-openviking-user": name });
    await expectOnlyInLocalStorage(ROOT_KEY);
  });
});
