import { setTimeout as sleep } from "node:timers/promises";
import { createFakeEngine } from "../fakes/engine.ts";
import { answer, messageEvents, prompt } from "../fakes/transcripts.ts";
import { launch } from "../rig/browser.ts";
import { startMemoryServer } from "../rig/memory-server.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { inTurns, quiet, report, round } from "./report.ts";
import { codingSession, importSessions, totals } from "./seed.ts";

const MESSAGES = 10_000;

/** Keptlog and the baseline each get a new server, because a server goes on extracting long after a delivery. */
async function withServer(model, work) {
  const memory = await startMemoryServer(model);
  const proxy = await startProxy(memory.url);
  // The first commit loads much of the server's code.
  await memory.api("POST", "/sessions/warm-up/messages/batch", {
    messages: [{ role: "user", content: EXTRACTION.empty }],
  });
  const { task_id } = (await memory.api("POST", "/sessions/warm-up/commit", {})).result;
  await until("the warm-up", async () => (await memory.api("GET", `/tasks/${task_id}`)).result.status === "completed");
  try {
    return await work(proxy);
  } finally {
    proxy.stop();
    await memory.stop();
  }
}

async function drain(browser, proxy) {
  const engine = createFakeEngine();
  const ext = await launch(browser, { defaults: { engine: await engine.serve(), memory: proxy.url } });
  const session = codingSession(MESSAGES);
  const { id } = session.info;
  await importSessions(ext, engine, [session]);
  engine.load(session);
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  await ext.commands.saveSettings({ paused: true, delays: { settleMs: 50 } });
  await ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" });
  await ext.commands.choose(id, "send");
  await until("the queue", async () => (await ext.rows("outbox")).flatMap((row) => row.messageIds).length === MESSAGES);

  const committed = (n) =>
    until("the commits", () => sleep(200).then(async () => (await totals(ext)).committed === n), 900_000);
  await quiet();
  const began = performance.now();
  await ext.commands.saveSettings({ paused: false });
  await committed(MESSAGES);
  const took = performance.now() - began;
  const batches = proxy.seen.filter(isAppend).map(({ body }) => body);

  /** Flushes one more turn, and counts its requests up to the last read of an archive. */
  async function requestsOf(sessionId, before) {
    const user = prompt(sessionId, Date.now(), "One more");
    engine.emit(...[user, answer(user, Date.now() + 1, "Done")].flatMap(messageEvents));
    await sleep(500);
    proxy.seen.length = 0;
    await ext.commands.flush(sessionId);
    await committed(before + 2);
    return proxy.seen.filter(({ path }) => path.includes(sessionId) && !/archive_\d+$|\.json$/.test(path)).length;
  }
  const young = codingSession(0, { created: Date.now() });
  engine.emit({ type: "session.created", properties: { info: young.info } });
  await requestsOf(young.info.id, MESSAGES);
  const requests = [await requestsOf(young.info.id, MESSAGES + 2), await requestsOf(id, MESSAGES + 4)];
  await ext.close();
  return { took, batches, requests };
}

/**
 * The baseline: plain append and commit requests. With `readsBack`, it also makes the three reads that prove a batch.
 */
async function bare({ url }, batches, readsBack) {
  async function ask(path, body) {
    const post = { method: "POST", headers: { "content-type": "application/json" }, body };
    const res = await fetch(`${url}/api/v1${path}`, body && post);
    const { status, result } = await res.json();
    // Now and then the server's own extraction holds the session's lock.
    if (res.status === 409) return ask(path, body);
    if (status !== "ok") throw new Error(`${path} answered ${res.status}`);
    return result;
  }
  await quiet();
  const began = performance.now();
  const { uri } = await ask("/sessions", '{"session_id": "bare", "auto_commit_policy": null}');
  for (const body of batches) {
    await ask("/sessions/bare/messages/batch", body);
    const { archive_uri } = await ask("/sessions/bare/commit", '{"keep_recent_count": 0}');
    if (!readsBack) continue;
    await ask(`/content/read?raw=true&uri=${uri}/messages.jsonl`);
    await ask(`/fs/ls?simple=true&show_all_hidden=true&node_limit=1000000&uri=${uri}/history`);
    await ask(`/content/read?raw=true&uri=${archive_uri}/messages.jsonl`);
  }
  return performance.now() - began;
}

export default async function run(browsers) {
  const model = await startModel();
  for (const browser of browsers) {
    let last;
    const [took, plain, reading] = await inTurns(
      3,
      async () => (last = await withServer(model, (proxy) => drain(browser, proxy))).took,
      () => withServer(model, (proxy) => bare(proxy, last.batches, false)),
      () => withServer(model, (proxy) => bare(proxy, last.batches, true)),
    );
    const { batches, requests } = last;
    report(
      browser,
      "draining 10,000 messages, against a bare script",
      took / plain,
      { atMost: 1.5 },
      `${round(took / 1000)} s, ${round(plain / 1000)} s, ${batches.length} batches; ${round(reading / 1000)} s if the script also reads back`,
    );
    report(
      browser,
      "requests of a flush after 100 archives, against after 1",
      requests[1] / requests[0],
      { atMost: 1 },
      requests.join(" and "),
    );
  }
}
