// The real engine, the real memory server and the built extension in two browsers, under seeded faults.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../rig/browser.ts";
import { startMemoryServer } from "../rig/memory-server.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { webTab } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { VERSIONS } from "../rig/versions.ts";
import { FAILURES, judge, SECRET, TICKETS } from "./check.ts";

const USERS = 3;
const TURNS_PER_SESSION = 25;
/** A killed server leaves a lock that delays requests for this long, which is more than `resendWaitMs` below. */
const STALE_LOCK_MS = 31_000;
const DELAYS = {
  idleMs: 1500,
  settleMs: 300,
  catchUpMs: 2000,
  resendWaitMs: 8000,
  retryMs: 300,
  retryMaxMs: 2000,
  interruptedMs: 120_000,
  extractionMs: 20_000,
};

function seeded(seed) {
  let state = (seed * 7919 + 13) % 2147483647;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

function secretLine(random) {
  const secret = `${SECRET}Vb${1_000_000 + random(9_000_000)}`;
  const lines = [
    `DB_PASSWORD=${secret}`,
    `curl -H "Authorization: Bearer ${secret}"`,
    `postgres://app:${secret}@db/shop`,
    `{"apiKey": "${secret}"}`,
    `see ACME-${random(9999)}`,
  ];
  return `\n${lines[random(lines.length)]}`;
}

/** An engine that is starting can take a request and never answer it. */
const inTime = (request) => Promise.race([request, sleep(15_000).then(() => Promise.reject(new Error("No answer")))]);

const isCommit = ({ path }) => path.endsWith("/commit");
const isRead = ({ path }) => /content\/read|fs\/ls/.test(path);
const isLiveRead = (seen) => isRead(seen) && seen.path.endsWith("messages.jsonl") && !seen.path.includes("archive_");

const after = (ms) => () => sleep(ms);

export async function runChaos({ browser, version, seed, faults, messages, blind = false, progress = (_line) => {} }) {
  const model = await startModel();
  const [engine, memory] = await Promise.all([VERSIONS[version].start(model), startMemoryServer(model)]);
  const [toEngine, toMemory] = await Promise.all([startProxy(engine.url), startProxy(memory.url)]);
  const options = { defaults: { ...VERSIONS[version].defaults(toEngine.url), memory: toMemory.url } };
  const installs = [];
  for (const [name, maskPatterns] of [
    [browser, []],
    ["chromium", [TICKETS]],
  ]) {
    const ext = await launch(name, options);
    installs.push(ext);
    await VERSIONS[version].setUp(ext, engine);
    await ext.commands.saveSettings({ delays: DELAYS, maskPatterns });
    await ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" });
  }
  const inBoth = (work) => Promise.all(installs.map(work));

  const sessions = [];
  const injected = {};
  const absentMeanwhile = [];
  let said = 0;
  let count = 0;
  const done = () => said >= messages && count >= faults && Object.keys(FAULTS).every((name) => injected[name]);

  async function user(random, name) {
    let session;
    for (let turn = 0; !done(); turn++) {
      try {
        if (!session || turn % TURNS_PER_SESSION === 0)
          sessions.push((session = await inTime(engine.session(`${name} ${turn}`))));
        const words = Array.from({ length: 2 + random(20) }, (_, i) => `${name}-${turn}-${i} `).join("");
        const text = words + secretLine(random);
        const read = {
          text: "Looking.",
          tools: [engine.tools.read(join(engine.project, "README.md"))],
        };
        const steps = [...(random(5) === 0 ? [read] : []), { text, paceMs: random(3) * 15 }];
        // Real prompts repeat, and repeats must not be merged. `EXTRACTION.empty` saves the server most of its
        // extraction.
        await inTime(
          random(10) === 0
            ? session.say(`yes ${EXTRACTION.empty}`)
            : session.say(`<${name} ${turn}> ${EXTRACTION.empty} ${secretLine(random)}`, ...steps),
        );
        said += 2;
        await sleep(random(8) === 0 ? 2 * DELAYS.idleMs : 0);
      } catch {
        await sleep(500);
      }
    }
  }

  let armed;
  let outage = false;
  toMemory.fault = (seen) => {
    if (outage) return { kind: "lose-request" };
    if (blind && isLiveRead(seen)) return { kind: "answer", status: 200, body: { status: "ok", result: "" } };
    if (!armed?.matches(seen)) return undefined;
    const { fault, fired } = armed;
    armed = undefined;
    fired(true);
    return fault;
  };

  const random = seeded(seed);
  /** Applies a fault to the next matching request. Resolves with whether such a request came in time. */
  async function onNext(matches, fault) {
    const met = new Promise((fired) => (armed = { matches, fault, fired }));
    await inBoth((ext) => ext.commands.flush().catch(() => {}));
    const result = await Promise.race([met, sleep(DELAYS.resendWaitMs + 4000, false)]);
    armed = undefined;
    return result;
  }
  /** Kills are aimed at the moment when a batch is under way. */
  const inMidDelivery = async (kill) => {
    await onNext(random(2) ? isAppend : isCommit, undefined);
    await sleep(random(30));
    await kill();
  };
  const refuse = (status) => ({
    kind: "answer",
    status,
    body: { status: "error", error: { code: "INJECTED", message: "injected" } },
  });
  const committed = async () =>
    (await inBoth((ext) => ext.messages())).flat().filter((message) => message.state === "committed");

  async function archivesOf(id) {
    const rows = await memory.archived(`oc-${id}`);
    for (let n = 2; (await memory.api("GET", `/sessions/oc-${id}__g${n}`)).status !== 404; n++)
      rows.push(...(await memory.archived(`oc-${id}__g${n}`)));
    return rows;
  }

  /** A kill sometimes leaves a session's metadata file empty. Here every second kill does. */
  function tearNowAndThen() {
    const name = toMemory.seen.findLast(isAppend).path.split("/")[4];
    if (injected["memory server killed"] % 2 === 1) memory.tear(name, "metadata");
  }

  const FAULTS = {
    "stream cut": [8, async () => toEngine.cut()],
    "append lost": [4, () => onNext(isAppend, { kind: "lose-request" })],
    "append's reply lost": [6, () => onNext(isAppend, { kind: "lose-reply" })],
    "append's reply lost, kept alive": [
      3,
      () => {
        toMemory.keepAlive = true;
        return sleep(500)
          .then(() => onNext(isAppend, { kind: "lose-reply" }))
          .finally(() => (toMemory.keepAlive = false));
      },
    ],
    "append late": [5, () => onNext(isAppend, { kind: "late", wait: after(200 + random(3000)) })],
    "commit lost, or its reply, or late": [
      5,
      () => onNext(isCommit, { kind: ["lose-request", "lose-reply", "late"][random(3)], wait: after(random(3000)) }),
    ],
    "read lost": [3, () => onNext(isRead, { kind: "lose-reply" })],
    "401, 409, 429 or 5xx": [
      4,
      () => onNext(random(2) ? isAppend : isCommit, refuse([401, 409, 429, 500, 503][random(5)])),
    ],
    "memory outage": [
      2,
      async () => {
        outage = true;
        await sleep(500 + random(4000));
        outage = false;
      },
    ],
    "engine outage": [
      2,
      async () => {
        toEngine.fault = () => ({ kind: "lose-request" });
        toEngine.cut();
        await sleep(500 + random(4000));
        toEngine.fault = () => undefined;
      },
    ],
    "background killed": [6, () => inMidDelivery(() => installs[random(2)].killBackground())],
    "browser killed": [
      2,
      () =>
        inMidDelivery(async () => {
          const which = random(2);
          const { name, profile, kill } = installs[which];
          await kill();
          installs[which] = await launch(name, { ...options, profile });
        }),
    ],
    "engine killed": [2, () => engine.stop().then(engine.start)],
    "memory server killed": [
      1,
      () =>
        inMidDelivery(() => Promise.all([memory.stop().then(tearNowAndThen).then(memory.start), sleep(STALE_LOCK_MS)])),
    ],
  };

  async function saboteur() {
    // Each kind of fault comes once before any is repeated, so that even a short run covers them all.
    const queue = Object.keys(FAULTS)
      .map((name) => [random(1000), name])
      .sort(([a], [b]) => a - b)
      .map(([, name]) => name);
    const weighted = Object.entries(FAULTS).flatMap(([name, [weight]]) => Array(weight).fill(name));
    while (!done()) {
      await sleep(300 + random(1200));
      const name = queue.shift() ?? weighted[random(weighted.length)];
      if ((await FAULTS[name][1]()) === false) {
        queue.push(name);
        continue;
      }
      injected[name] = (injected[name] ?? 0) + 1;
      if (++count % 10 !== 0) continue;
      const { id } = sessions.at(-1 - random(Math.min(USERS, sessions.length)));
      const tabs = await inBoth((ext) => ext.visit(webTab(toMemory.url, id)).catch(() => undefined));
      await Promise.all(tabs.map((tab) => tab?.close()));
      const claimed = (await committed()).filter((message) => message.sessionId === id);
      const held = (await archivesOf(id)).map((row) => row.source_message_ids[0]);
      absentMeanwhile.push(...claimed.map((message) => message.id).filter((claim) => !held.includes(claim)));
      progress(`${count} faults, ${said} messages`);
    }
  }

  try {
    await (await engine.session("Warm-up")).say(EXTRACTION.empty);
    await Promise.all([saboteur(), ...Array.from({ length: USERS }, (_, i) => user(seeded(seed + i + 1), `user${i}`))]);
    // A later answer ends one that a kill interrupted, which would otherwise take ten minutes.
    for (const session of sessions) await session.say(`The end ${EXTRACTION.empty}`);
    await toMemory.settled();
    const finals = await Promise.all(sessions.map((session) => session.said()));
    await inBoth((ext) => ext.commands.wake());
    const isAtRest = async (ext) => {
      const stored = await ext.rows("sessions");
      return finals.every((final, i) =>
        stored.some(
          ({ id, last, counts }) => id === sessions[i].id && last?.id === final.at(-1).id && counts.pending === 0,
        ),
      );
    };
    const atRest = async () => (await inBoth(isAtRest)).every(Boolean);
    // If the extension never becomes idle, go on anyway: the check then shows what is missing.
    await until("the extension to come to rest", () => sleep(1000).then(atRest), 180_000).catch((error) =>
      progress(error.message),
    );

    const claimed = await committed();
    const result = {
      faults: count,
      injected,
      messages: finals.flat().length,
      archived: 0,
      rearchived: 0,
      lost: [],
      doubled: [],
      outOfOrder: [],
      leaked: toMemory.seen.filter(({ body }) => String(body).includes(SECRET)).map(({ path }) => path),
      /** How often each browser found messages that the other had delivered. */
      adopted: await inBoth(
        async (ext) => (await ext.rows("logs")).filter(({ code }) => code === "session.adopted").length,
      ),
      stillPending: (await inBoth((ext) => ext.messages()))
        .flat()
        .flatMap(({ id, state }) => (state === "pending" ? id : [])),
      committedButAbsent: absentMeanwhile,
    };
    for (const [i, { id }] of sessions.entries()) {
      const archives = await archivesOf(id);
      const verdict = judge(
        finals[i],
        archives,
        claimed.filter((message) => message.sessionId === id).map((message) => message.id),
      );
      for (const key of FAILURES) result[key].push(...verdict[key]);
      if (FAILURES.some((key) => verdict[key].length > 0)) {
        progress(`What Keptlog holds about ${id}, its requests, and its archived rows:`);
        for (const table of ["sessions", "outbox", "links", "logs"])
          for (const row of (await inBoth((ext) => ext.rows(table))).flat())
            if ((row.sessionId ?? row.id) === id || (table === "logs" && !row.sessionId)) progress(JSON.stringify(row));
        for (const seen of toMemory.seen)
          if (seen.path.includes(id)) progress(JSON.stringify({ ...seen, body: seen.body?.length }));
        for (const row of archives) progress(`${row.id} ${row.source_message_ids}`);
      }
      result.archived += verdict.archived;
      result.rearchived += verdict.rearchived;
    }
    const trouble = (await inBoth((ext) => ext.rows("logs")))
      .flat()
      .filter(({ code }) => /internal|storage|blocked|mismatch|vault/.test(code));
    return { ...result, trouble: trouble.map(({ code, message }) => `${code}: ${message}`) };
  } finally {
    await Promise.all([inBoth((ext) => ext.close()), engine.stop(), memory.stop()]);
    for (const server of [toEngine, toMemory, model]) server.stop();
  }
}
