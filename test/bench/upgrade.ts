// The wait after an update from format 1, against the time that the old release took to store the same messages.

import { pack } from "../../scripts/tools.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { launch } from "../rig/browser.ts";
import { buildReleases, packageOf, placePackage, releasedPackageOf } from "../rig/packages.ts";
import { text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { quiet, report, round } from "./report.ts";
import { codingSession, importSessions } from "./seed.ts";

const SESSIONS = 10;
const MESSAGES = 10_000;

export default async function (browsers) {
  buildReleases();
  pack();
  for (const browser of browsers) {
    const folder = scratch("package");
    const engine = createFakeEngine();
    const extension = placePackage(browser, releasedPackageOf(1, browser), folder);
    const ext = await launch(browser, { extension, lasting: true, defaults: { engine: await engine.serve() } });
    // The update closes the extension's pages, and Firefox quits when its last tab closes.
    await ext.browser.newPage();
    const sessions = Array.from({ length: SESSIONS }, () => codingSession(MESSAGES));
    const importing = await importSessions(ext, engine, sessions);
    engine.intercept = () => Promise.reject(new Error("off"));
    engine.cut();
    await quiet();

    const began = performance.now();
    await ext.update(placePackage(browser, packageOf(browser), folder));
    const page = await ext.open(`sessions.html#/session/${sessions.at(-1).info.id}`);
    await until("the last message", async () => (await text(page, "article")).includes("LAST_MESSAGE"), 1_800_000);
    const upgrading = performance.now() - began;
    const detail = `${round(upgrading / 1000)} s, ${round(importing / 1000)} s`;
    report(browser, "upgrading 100,000 messages, against importing them", upgrading / importing, { atMost: 2 }, detail);
    await ext.close();
  }
}
