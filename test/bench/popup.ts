import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../rig/browser.ts";
import { seedLog } from "../rig/seed-log.ts";
import { openUntil, plainScan, sizeOf, timeToFilter, timeToShow, urlOf } from "./page-timing.ts";
import { inTurns, report, round } from "./report.ts";

const ROWS = 'document.querySelector("[data-log-code]")';
const VERDICT = 'document.querySelector("[data-verdict]")';
const FIELD = '[aria-label="Filter logs"]';

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const [long, empty] = [await launch("chromium"), await launch("chromium")];
  await sleep(10_000);
  await Promise.all([seedLog(long, 100_000), seedLog(empty, 0)]);
  await sleep(5000);
  const open = (ext, shown) => () =>
    timeToShow(ext.browser, urlOf(ext, "popup.html"), `${VERDICT} && ${shown}`, 30_000);
  const [many, none] = await inTurns(21, open(long, ROWS), open(empty, 'document.querySelector(".logs .empty")'));
  report(
    "chromium",
    "the verdict and the first rows of 100,000, against an empty log",
    many / none,
    { atMost: 1.2 },
    `${round(many)} ms, ${round(none)} ms`,
  );

  let loaded;
  const filter = (ready) => async () => {
    const { page, scripts } = await openUntil(long.browser, urlOf(long, "popup.html"), ready);
    const ms = await timeToFilter(page, FIELD, "messages", 'document.querySelector("mark")');
    await timeToFilter(page, FIELD, "", "true");
    await page.close();
    loaded = scripts;
    return ms;
  };
  const whole = '/of 100,0\\d\\d$/.test(document.querySelector("[data-log-count]")?.textContent)';
  const [atOnce, later, scan] = await inTurns(5, filter(ROWS), filter(whole), () =>
    plainScan(long, "logs", "row.message", "messages"),
  );
  report(
    "chromium",
    "first results of a filter, against a plain scan",
    Math.max(atOnce, later) / scan,
    { atMost: 0.1 },
    `${round(atOnce)} ms on opening, ${round(later)} ms with all rows loaded, ${round(scan)} ms`,
  );

  // The popup remembers its filter, so this is timed from the click on the toolbar.
  const remember = (query) => long.blank.evaluate((saved) => localStorage.setItem("log-filter", saved), query);
  await remember("q=%230");
  const isFound = `${ROWS} && /^1 of 100,0\\d\\d$/.test(document.querySelector("[data-log-count]").textContent)`;
  const [oldest, wholeScan] = await inTurns(5, open(long, isFound), () => plainScan(long, "logs", "row.message", "#0"));
  await remember("");
  report(
    "chromium",
    "from opening to the last result of a filter that matches only the oldest row, against a plain scan",
    oldest / wholeScan,
    { atMost: 1.5 },
    `${round(oldest)} ms, ${round(wholeScan)} ms`,
  );
  report("chromium", "JavaScript loaded", sizeOf(loaded), { unit: " kB", atMost: 250 });
  await Promise.all([long.close(), empty.close()]);
}
