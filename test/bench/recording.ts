import { setTimeout as sleep } from "node:timers/promises";
import { createFakeEngine, frame } from "../fakes/engine.ts";
import {
  conversation,
  delta,
  event,
  messageEvents,
  newId,
  prompt,
  sessionEvents,
  sessionInfo,
  streaming,
} from "../fakes/transcripts.ts";
import { launch } from "../rig/browser.ts";
import { inFirefoxChrome } from "../rig/firefox-chrome.ts";
import { until } from "../rig/process.ts";
import { throughputFromVersion2 } from "./recording-2.ts";
import { inTurns, quiet, report, round } from "./report.ts";
import { codingSession, connected, heapOf, importSessions, timeToStore } from "./seed.ts";
import { askBackground, baselineExtension, probedExtension } from "./variants.ts";

const bytesOf = (events) => Buffer.from(events.map(({ type, properties }) => frame(type, properties)).join(""));
const marker = () => event("session.created", { info: sessionInfo(Date.now(), { id: newId("ses_zz") }) });
const deltasOf = (streams, count, text = "word ") =>
  Array.from({ length: count }, (_, i) => delta(streams[i % streams.length].part, text));

async function start(browser, extension) {
  const engine = createFakeEngine();
  const url = await engine.serve();
  const ext = await launch(browser, { extension, defaults: { engine: url } });
  return { engine, url, ext };
}

async function startKeptlog(browser, extension) {
  const k = await start(browser, extension);
  await connected(k.ext);
  // Close the extension's pages and slow the periodic listing, so that neither affects the timings.
  for (const page of await k.ext.browser.pages()) if (page.url().includes("options")) await page.close();
  await k.ext.commands.saveSettings({ delays: { catchUpMs: 3_600_000, silenceMs: 3_600_000 } });
  await k.ext.commands.saveEngines([{ url: "127.0.0.1:4096", username: "" }]);
  await sleep(1500);
  return k;
}

function untilStored({ engine, ext }, events) {
  const last = marker();
  engine.store(last);
  return timeToStore(engine, ext, bytesOf([...events, last]), last.properties.info.id);
}

/** Runs `work` while `count` answers are streaming, each in a session of its own. */
async function whileStreaming(k, count, work) {
  const streams = Array.from({ length: count }, () => {
    const session = conversation(Date.now(), 0);
    const user = prompt(session.info.id, Date.now(), "Go");
    const stream = streaming(user, Date.now() + 1);
    k.engine.emit(...sessionEvents(session), ...messageEvents(user), ...stream.start);
    return stream;
  });
  await untilStored(k, []);
  await sleep(300);
  const result = await work(streams);
  k.engine.emit(...streams.flatMap((stream) => stream.end("Done")));
  await untilStored(k, []);
  return result;
}

const burst = (k) => whileStreaming(k, 10, (streams) => untilStored(k, deltasOf(streams, 100_000)));

async function baselineBurst({ engine, url, ext }, job, count) {
  const bytes = bytesOf([...deltasOf([streaming(prompt(newId("ses"), 0, ""), 0)], count), marker()]);
  await until("the last stream to close", () => engine.listeners() === 0);
  const ended = askBackground(ext, job, url);
  await until("the stream", engine.listeners);
  await sleep(300);
  const began = Date.now();
  engine.write(bytes);
  return (await ended) - began;
}

async function throughputAndImport(browser) {
  const [empty, full, base] = [
    await startKeptlog(browser),
    await startKeptlog(browser),
    await start(browser, await baselineExtension(browser)),
  ];
  const [ours, parse] = await inTurns(
    7,
    () => burst(empty),
    () => baselineBurst(base, "parse", 100_000),
  );
  const putRate = 2_000_000 / (await baselineBurst(base, "put", 2000));
  const rate = 100_000_000 / ours;
  report(
    browser,
    "100,000 deltas, against one put per event",
    rate / putRate,
    { atLeast: 100 },
    `${round(rate)}/s, ${round(putRate)}/s`,
  );
  report(browser, "100,000 deltas, against only parsing", parse / ours, { atLeast: 0.5 }, `${ours} ms, ${parse} ms`);

  // Keptlog and the baseline import the same rows. Each gets time to finish its disk work before the other is timed.
  let [imported, rows] = [];
  async function importTenThousand() {
    const session = codingSession(10_000);
    await quiet();
    imported = session.info.id;
    return importSessions(full.ext, full.engine, [session]);
  }
  async function bulkPut() {
    const isImported = ({ sessionId }) => sessionId === imported;
    // The baseline writes a row for each message, and the rows of any one import will do.
    rows ??= {
      messages: (await full.ext.messages()).filter(isImported),
      bodies: (await full.ext.bodies()).filter(isImported),
    };
    if (rows.bodies.length !== 10_000) throw new Error("The baseline would not write the rows that were imported");
    const sessionId = imported;
    const [messages, bodies] = [rows.messages, rows.bodies].map((all) => all.map((row) => ({ ...row, sessionId })));
    base.engine.intercept = () => Response.json({ messages, bodies });
    await quiet();
    return askBackground(base.ext, "bulkPut", base.url);
  }
  const [importing, plain] = await inTurns(9, importTenThousand, bulkPut);
  report(
    browser,
    "importing 10,000 messages, against bulkPut",
    plain / importing,
    { atLeast: 1 },
    `${round(importing)} ms, ${round(plain)} ms`,
  );
  await base.ext.close();

  // With the nine timed imports, this makes 100,000 stored messages.
  await importSessions(full.ext, full.engine, [codingSession(10_000)]);
  await sleep(10_000);
  const [withFew, withMany] = await inTurns(
    9,
    () => burst(empty),
    () => burst(full),
  );
  report(
    browser,
    "100,000 deltas with 100,000 messages stored",
    withMany / withFew,
    { atMost: 1.2 },
    `${withMany} ms, ${withFew} ms`,
  );
  await Promise.all([empty.ext.close(), full.ext.close()]);
}

async function longAnswers(browser) {
  const k = await startKeptlog(browser, probedExtension(browser));
  const TEN = "ten chars ";
  const time = (size) => () =>
    whileStreaming(k, 1, ([stream]) =>
      untilStored(k, [...deltasOf([stream], size / 10, TEN), ...stream.end(TEN.repeat(size / 10))]),
    );
  const [long, short] = await inTurns(5, time(1_000_000), time(100_000));
  report(browser, "1 MB against 100 kB, time", long / short, { atMost: 12 }, `${long} ms, ${short} ms`);

  // The text arrives slowly, so that it is written in hundreds of batches.
  const written = (size) =>
    whileStreaming(k, 1, async ([stream]) => {
      await askBackground(k.ext);
      for (let sent = 0; sent < size; sent += 2000) await untilStored(k, deltasOf([stream], 200, TEN));
      await untilStored(k, stream.end(TEN.repeat(size / 10)));
      return (await askBackground(k.ext)).bytes;
    });
  const [many, few] = [await written(1_000_000), await written(100_000)];
  report(
    browser,
    "1 MB against 100 kB, bytes written",
    many / few,
    { atMost: 12 },
    `${round(many / 1e6)} MB, ${round(few / 1e6)} MB`,
  );

  const lags = await whileStreaming(k, 1, async ([stream]) => {
    await askBackground(k.ext);
    const sent = [];
    for (let i = 0; i < 1000; i++) {
      sent.push(Date.now());
      k.engine.emit(delta(stream.part, TEN));
      await sleep(15);
    }
    await sleep(500);
    const { stored } = await askBackground(k.ext);
    return sent.map((at, i) => stored.find(([, length]) => length > 10 * i)[0] - at).sort((a, b) => a - b);
  });
  report(
    browser,
    "longest wait of streamed text for the disk",
    lags.at(-1),
    { unit: " ms", atMost: 100 },
    `median ${lags[500]} ms, 99th percentile ${lags[990]} ms`,
  );
  await k.ext.close();
}

const FIREFOX_BACKGROUND_MB = `new Promise((resolve) => {
  const manager = Cc["@mozilla.org/memory-reporter-manager;1"].getService(Ci.nsIMemoryReporterManager);
  let bytes = 0;
  const add = (_, path, kind, units, amount) => { if (path.startsWith("explicit/") && path.includes("_generated_background_page")) bytes += amount; };
  Services.obs.notifyObservers(null, "child-mmu-request");
  setTimeout(() => manager.getReports(add, null, () => resolve(bytes / 1e6), null, false), 2000);
})`;

async function heap(browser) {
  const k = await startKeptlog(browser);
  const measure = async () =>
    browser === "chromium"
      ? heapOf(await k.ext.browser.waitForTarget((target) => target.type() === "service_worker"))
      : inFirefoxChrome(k.ext.browser, FIREFOX_BACKGROUND_MB);
  const sizes = [];
  for (let tenth = 1; tenth <= 10; tenth++) {
    // 100,000 events: 10 sessions of 100 turns, each turn 100 events.
    const events = Array.from({ length: 10 }, () => {
      const { info } = conversation(Date.now(), 0);
      const turns = Array.from({ length: 100 }, (_, turn) => {
        const user = prompt(info.id, Date.now() + 2 * turn, "Go on");
        const stream = streaming(user, Date.now() + 2 * turn + 1);
        return [...messageEvents(user), ...stream.start, ...deltasOf([stream], 92), ...stream.end("word ".repeat(92))];
      });
      return [event("session.created", { info }), ...turns.flat()];
    }).flat();
    await untilStored(k, events);
    if (tenth % 5 === 0 || tenth === 1) sizes.push(await measure());
  }
  report(
    browser,
    "background heap after 1,000,000 events",
    sizes[2],
    { unit: " MB", atMost: 50 },
    `${round(sizes[0])} MB after 100,000, ${round(sizes[1])} MB after 500,000`,
  );
  await k.ext.close();
}

export default async function run(browsers) {
  for (const browser of browsers)
    for (const part of [throughputAndImport, throughputFromVersion2, longAnswers, heap]) await part(browser);
}
