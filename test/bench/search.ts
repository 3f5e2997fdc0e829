import { setTimeout as sleep } from "node:timers/promises";
import { startAgentsview } from "./agentsview.ts";
import { openUntil, plainScan, timeToFilter, urlOf } from "./page-timing.ts";
import { compare, quiet, report, round, sampled } from "./report.ts";
import { codingSession, importSessions, indexed, LONG_AGO, RARE, realWords } from "./seed.ts";
import { engineWith, startTab } from "./tab.ts";

const FIELD = '[aria-label="Search all sessions"]';
const PIECE = RARE.slice(5, -3);
/** Between two keys, at 80 words a minute. */
const KEY_MS = 150;
const COMMON = "the";
/** Each has eight words, and most of those are in thousands of messages. */
const QUESTIONS = [
  "the build fails on a link in markdown",
  "default timeout option ignored when server request retries",
  "why does the parser return wrong type errors",
];
const done = (count = "") => `document.querySelector("[data-searched='1']")?.textContent.startsWith("${count}")`;
const shows = (count) => `${done(`${count} messages`)} && document.querySelector(".hits mark")`;

/** The size of all the rows that the indexer writes, in bytes. */
const sizeOfIndex = (ext) =>
  ext.blank.evaluate(`(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const db = await done(indexedDB.open("keptlog"));
    let bytes = 0;
    const weigh = (_, value) => (ArrayBuffer.isView(value) ? void (bytes += value.byteLength) : value instanceof Map ? [...value] : value);
    for (const table of ["blocks", "segments", "postings", "ledgers", "totals"])
      for (const row of await done(db.transaction(table).objectStore(table).getAll())) {
        const rest = JSON.stringify(row, weigh);
        bytes += rest.length;
      }
    db.close();
    return bytes;
  })()`);

const textOf = ({ text, state }) => text ?? (state ? state.input.command + state.output : "");

/** Opens the search page, and times `text` from the moment that it is complete. `typedFirst` is typed key by key before. */
async function timeSearch({ ext }, text, condition, typedFirst = "") {
  const { page } = await openUntil(
    ext.browser,
    urlOf(ext, "sessions.html#/search"),
    'document.querySelector(".top-bar [data-tone]")',
  );
  await sleep(500);
  await page.type(FIELD, typedFirst, { delay: KEY_MS });
  const ms = await timeToFilter(page, FIELD, text, condition, false);
  await page.close();
  return ms;
}

/** It is the first search by the user in that page, so the page holds none of its postings. */
const pasted = (k, text, condition) => timeSearch(k, text, condition);
/** Timed from the last letter. */
const typed = (k, text, condition) => timeSearch(k, text, condition, text.slice(0, -1));

async function timeQuestions(k, where) {
  const ranked = `${done()} && document.querySelector(".hits mark")`;
  const [common] = await sampled(5, () => pasted(k, COMMON, ranked));
  const work = `a word that most messages hold, ranked and counted, ${where}`;
  report("chromium", work, common.median, { unit: " ms", atMost: 300 }, common.told);
  for (const [how, enter] of Object.entries({ pasted, typed })) {
    const times = await sampled(3, ...QUESTIONS.map((text) => () => enter(k, text, ranked)));
    for (const [i, { median, told }] of times.entries())
      report("chromium", `“${QUESTIONS[i]}”, ${how}, ${where}`, median, { unit: " ms", atMost: 100 }, told);
  }
}

async function inShortSessions(prose) {
  const k = await startTab();
  const session = (i) => codingSession(100, { created: LONG_AGO + i * 3_600_000, prose });
  for (let i = 0; i < 1000; i += 100)
    await importSessions(
      k.ext,
      k.engine,
      Array.from({ length: 100 }, (_, n) => session(i + n)),
    );
  await indexed(k.ext);
  await timeQuestions(k, "in 1,000 sessions");
  await k.ext.close();
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const prose = realWords();
  const session = (i) => codingSession(10_000, { created: LONG_AGO + i * 86_400_000, prose });
  const sessions = Array.from({ length: 10 }, (_, i) => session(i));
  const k = await startTab();
  for (const one of sessions) await importSessions(k.ext, k.engine, [one]);
  await indexed(k.ext);
  const engine = await engineWith(sessions);
  await engine.stop();
  const agentsview = await startAgentsview(engine.home, sessions);
  async function theirs() {
    await quiet();
    const began = performance.now();
    const { matches } = await agentsview.get(`/search/content?pattern=${PIECE}`);
    if (matches.length !== 10) throw new Error(`agentsview found ${matches.length} of 10`);
    return performance.now() - began;
  }
  const cold = (count) => k.opening(`#/search?q=${PIECE}`, shows(count));
  await sampled(1, theirs, cold(10));
  const entered = [pasted, typed].map((enter) => () => enter(k, PIECE, shows(10)));
  const [peer, opened, whenPasted, whenTyped] = await sampled(9, theirs, cold(10), ...entered);
  await agentsview.stop();
  compare("a rare piece in 100,000 messages, opening the page included, sooner than agentsview", peer, opened, {
    atLeast: 2,
  });
  compare("the same, pasted into an open page", peer, whenPasted, { atLeast: 10 });
  compare("the same, typed", peer, whenTyped, { atLeast: 10 });

  const [whole, scan] = await sampled(
    3,
    () => pasted(k, COMMON, done()),
    () => plainScan(k.ext, "bodyBlocks", "await inflated(row)", COMMON),
  );
  compare("a word that most messages hold, against a plain scan", whole, scan, { atMost: 0.1 });
  await timeQuestions(k, "in 10 sessions");

  const text = sessions
    .flatMap(({ messages }) => messages.flatMap(({ parts }) => parts))
    .reduce((sum, part) => sum + textOf(part).length, 0);
  const index = await sizeOfIndex(k.ext);
  report(
    "chromium",
    "the index, against the text",
    index / text,
    { atMost: 1 },
    `${round(index / 1e6)} MB, ${round(text / 1e6)} MB`,
  );
  const began = performance.now();
  await k.ext.commands.rebuildIndex();
  await sleep(2000);
  await indexed(k.ext);
  console.log(`       rebuilding it: ${round((performance.now() - began) / 1000)} s`);

  sessions.length = 0;
  for (let i = 10; i < 100; i++) await importSessions(k.ext, k.engine, [session(i)]);
  await indexed(k.ext);
  await sampled(1, cold(100));
  const [tenfold] = await sampled(9, cold(100));
  compare("the rare piece in 1,000,000 messages, against 100,000", tenfold, opened, { atMost: 3 });
  const [question] = await sampled(5, () => pasted(k, QUESTIONS[0], done()));
  console.log(`       the first question in 1,000,000 messages: ${question.told}`);
  await k.ext.close();
  await inShortSessions(prose);
}
