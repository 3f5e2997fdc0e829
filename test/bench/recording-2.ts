import { setTimeout as sleep } from "node:timers/promises";
import { createFakeEngine2, frame2 } from "../fakes/engine-2.ts";
import { newId } from "../fakes/transcripts.ts";
import { answer2, created2, eventsOf2, info2, prompt2 } from "../fakes/transcripts-2.ts";
import { launch } from "../rig/browser.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";
import { inTurns, report } from "./report.ts";
import { timeToStore } from "./seed.ts";
import { askBackground, baselineExtension } from "./variants.ts";

const DELTAS = 100_000;
const ANSWERS = 10;

/** The events of answers that stream side by side, each in a session of its own. */
function answers() {
  const all = Array.from({ length: ANSWERS }, () => {
    const file = { info: info2(Date.now()), messages: [prompt2(Date.now(), "Go")] };
    const [step, text, delta, ...end] = eventsOf2(file.info.id, answer2(Date.now() + 1, "word "));
    return { file, start: [created2(file.info), ...eventsOf2(file.info.id, file.messages[0])], step, text, delta, end };
  });
  return { all, deltas: Array.from({ length: DELTAS }, (_, i) => all[i % ANSWERS].delta) };
}

/** The events, followed by a new session. Once that session is stored, all the events have been handled. */
function marked(engine, events) {
  const info = info2(Date.now(), { id: newId("ses_zz") });
  engine.load({ info, messages: [] });
  return [Buffer.from([...events, created2(info)].map(frame2).join("")), info.id];
}

export async function throughputFromVersion2(browser) {
  const [ours, theirs] = [createFakeEngine2(), createFakeEngine2()];
  const ext = await launch(browser, { defaults: { service: await ours.serve() } });
  await ext.commands.saveSettings({ delays: { catchUpMs: 3_600_000, silenceMs: 3_600_000 } });
  await ext.commands.pair(ours.pairingLink(SERVICE));
  for (const page of await ext.browser.pages()) if (page.url().includes("options")) await page.close();
  const base = await launch(browser, { extension: await baselineExtension(browser) });
  const login = { url: await theirs.serve(), password: theirs.password };
  await until("the stream", ours.listeners);
  const stream = (events) => timeToStore(ours, ext, ...marked(ours, events));

  async function record() {
    const { all, deltas } = answers();
    for (const { file } of all) ours.load(file);
    await stream(all.flatMap(({ start }) => start));
    // Each new session is read once, which must be over before its answer begins.
    await sleep(1500);
    await stream(all.flatMap(({ step, text }) => [step, text]));
    await sleep(300);
    const took = await stream(deltas);
    const held = (await ext.messages()).flatMap(({ streams }) => streams).reduce((sum, { length }) => sum + length, 0);
    if (held !== DELTAS * "word ".length) throw new Error(`Only ${held} characters were stored`);
    await stream(all.flatMap(({ end }) => end));
    return took;
  }

  async function onlyParse() {
    const [bytes] = marked(theirs, answers().deltas);
    await until("the last stream to close", () => theirs.listeners() === 0);
    const ended = askBackground(base, "parse2", login);
    await until("the stream", theirs.listeners);
    await sleep(300);
    const began = Date.now();
    theirs.write(bytes);
    return (await ended) - began;
  }

  const [recording, parsing] = await inTurns(7, record, onlyParse);
  const work = "100,000 deltas of OpenCode 2, against only parsing";
  report(browser, work, parsing / recording, { atLeast: 0.5 }, `${recording} ms, ${parsing} ms`);
  await Promise.all([ext.close(), base.close()]);
}
