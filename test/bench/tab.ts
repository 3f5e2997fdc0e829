// The shared setup of the benchmarks of the sessions page.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFakeEngine } from "../fakes/engine.ts";
import { launch } from "../rig/browser.ts";
import { startEngine } from "../rig/engine.ts";
import { startModel } from "../rig/model.ts";
import { timeToShow, urlOf } from "./page-timing.ts";
import { connected } from "./seed.ts";

export async function startTab() {
  const engine = createFakeEngine();
  const ext = await launch("chromium", { defaults: { engine: await engine.serve() } });
  await ext.commands.saveSettings({ delays: { catchUpMs: 3_600_000, silenceMs: 3_600_000 } });
  await ext.commands.saveEngines([{ url: "127.0.0.1:4096", username: "" }]);
  await connected(ext);
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  const opening = (hash, condition) => () => timeToShow(ext.browser, urlOf(ext, `sessions.html${hash}`), condition);
  return { engine, ext, opening };
}

/** The real OpenCode 1, holding these sessions. */
export async function engineWith(sessions) {
  const engine = await startEngine(await startModel());
  for (const session of sessions) {
    writeFileSync(join(engine.home, "import.json"), JSON.stringify(session));
    await engine.cli("import", join(engine.home, "import.json"));
  }
  return engine;
}
