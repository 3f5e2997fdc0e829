import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../rig/browser.ts";
import { seedLog } from "../rig/seed-log.ts";
import { openUntil, plainScan, sizeOf, timeToFilter, timeToShow, urlOf } from "./page-timing.ts";
import { inTurns, report, round } from "./report.ts";

const ROWS = 'document.querySelector("[data-log-code]")';
const FIELD = '[aria-label="Filter logs"]';

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const [long, short] = [await launch("chromium"), await launch("chromium")];
  await Promise.all([seedLog(long, 100_000), seedLog(short, 100)]);
  await sleep(5000);
  const open = (ext) => () => timeToShow(ext.browser, urlOf(ext, "popup.html"), ROWS);
  const [many, few] = await inTurns(11, open(long), open(short));
  report(
    "chromium",
    "first rows of 100,000, against 100",
    many / few,
    { atMost: 1.5 },
    `${round(many)} ms, ${round(few)} ms`,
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
  report("chromium", "JavaScript loaded", sizeOf(loaded), { unit: " kB", atMost: 250 });
  await Promise.all([long.close(), short.close()]);
}
