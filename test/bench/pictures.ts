// The longest that a page stalls, in a session of 300 screenshots.
import { setTimeout as sleep } from "node:timers/promises";
import { importStories } from "../demo/history.ts";
import { screenshot } from "../demo/screenshot.ts";
import { uuidOf } from "../demo/story.ts";
import { launch } from "../rig/browser.ts";
import { until } from "../rig/process.ts";
import { report } from "./report.ts";
import { indexed } from "./seed.ts";

/** Keeps the longest time in which the page could not run a timer. */
const WATCH = `window.stall = 0;
  (function tick(last) {
    const now = performance.now();
    window.stall = Math.max(window.stall, now - last);
    setTimeout(tick, 0, now);
  })(performance.now());`;

function pictureSession() {
  const shot = (seed) => ({
    kind: "screenshot",
    url: "http://localhost:5173/",
    png: screenshot(seed, { width: 1440, height: 900, grain: 0.15 }),
  });
  const turns = Array.from({ length: 100 }, (_, turn) => ({
    prompt: `Check page ${turn} at three sizes`,
    steps: [shot(3 * turn), shot(3 * turn + 1), shot(3 * turn + 2), { kind: "say", text: `Page ${turn} looks right.` }],
  }));
  const place = { folder: "/home/dev/shop", branch: "main", began: Date.now() - 86_400_000 };
  return { id: uuidOf("pictures"), agent: "claude-code", model: "claude-opus-5-6", ...place, turns };
}

const SCROLL_TO_START = `(async () => {
  const view = document.querySelector(".transcript");
  while (view.scrollTop > 0 || !view.textContent.includes("Check page 0 ")) {
    view.scrollTop -= 400;
    await new Promise(requestAnimationFrame);
  }
})()`;

export default async function run(browsers) {
  const story = pictureSession();
  const kilobytes = Math.round((story.turns[0].steps[0].png.length * 0.75) / 1000);
  for (const name of browsers) {
    const ext = await launch(name);
    await importStories(ext, [story]);
    await indexed(ext);
    const page = await ext.open("sessions.html#/sessions", { width: 1440, height: 900 });
    await until("the list", () => page.$("[data-session-id]"));
    await page.evaluate(WATCH);
    const go = (hash) => () => page.evaluate((to) => void (location.hash = to), hash);
    const steps = {
      "open the session": go(`#/session/${story.id}`),
      "scroll through all of it": () => page.evaluate(SCROLL_TO_START),
      "jump to its end": () => page.keyboard.press("End"),
      "show everything": () => page.keyboard.press("d"),
      "find in it": go(`#/session/${story.id}?q=looks`),
      "search it": go("#/search?q=screenshot"),
      "open Home": go("#/"),
    };
    for (const [step, act] of Object.entries(steps)) {
      await page.evaluate("window.stall = 0");
      await act();
      await sleep(2500);
      const work = `longest stall with 300 screenshots of ${kilobytes} kB: ${step}`;
      report(name, work, await page.evaluate("window.stall"), { unit: " ms", atMost: 200 });
    }
    await ext.close();
  }
}
