// The first reading of Claude Code's history, beside agentsview.
import { randomUUID } from "node:crypto";
import { appendFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { startMemoryServer } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";
import { scratch } from "../rig/process.ts";
import { timeSync } from "./agentsview.ts";
import {
  diskOf,
  eventually,
  launchQuietly,
  query,
  searchable,
  startCompanion,
  startImport,
  watchHeap,
} from "./first-reading.ts";
import { writeHistory } from "./history-files.ts";
import { compare, quiet, report, round, sampled } from "./report.ts";

const SIZE = Number(process.env.HISTORY_MB ?? 176) * 1e6;
const RUNS = Number(process.env.RUNS ?? 3);

const historyOf = (size) => writeHistory(scratch("history"), ({ bytes }) => bytes >= size);

/** Resolves with the time until all is searchable, and adds the largest heap and the size on disk to `noted`. */
async function timeReading(browser, history, start, noted = {}) {
  const ext = await launchQuietly(browser, { home: history.home });
  const { began, page } = await start(ext, history);
  const stopWatching = browser === "chromium" ? await watchHeap(ext, page) : undefined;
  await searchable(ext, history);
  const ms = Date.now() - began;
  noted.heap = stopWatching?.();
  await quiet();
  await ext.close();
  noted.disk = diskOf(ext);
  rmSync(ext.profile, { recursive: true });
  return ms;
}

/** Times turns of new sessions, from their writing until they are committed, before and during a first reading. */
async function liveTurns(history, how) {
  const [memory, home] = [await startMemoryServer(await startModel()), scratch("home")];
  const ext = await launchQuietly("chromium", { defaults: { memory: memory.url } });
  claudeSession().write(home, "");
  await startCompanion(ext, { home });
  await ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" });
  async function turn() {
    const session = claudeSession({ cwd: home });
    const counts = `(await done(table("sessions").get("${session.id}")))?.counts`;
    await sleep(1000);
    const began = performance.now();
    appendFileSync(session.write(home, ""), session.turn(randomUUID()));
    await eventually(ext, "the recording", `${counts}.present === 2`);
    await ext.commands.flush(session.id);
    await eventually(ext, "the commit", `${counts}.committed === 2`);
    return performance.now() - began;
  }
  await sampled(2, turn);
  const [idle] = await sampled(5, turn);
  const [from, to] = [history.home, home].map((root) => join(root, ".claude/projects"));
  const projects = [...new Set(history.sessions.map(({ cwd }) => cwd.replaceAll("/", "-")))];
  if (how === "import") await startImport(ext, history);
  else for (const name of projects) renameSync(join(from, name), join(to, name));
  await sleep(3000);
  const [busy] = await sampled(5, turn);
  if (await query(ext, `(await meta("totals")).present >= ${history.messages}`))
    throw new Error("The reading ended too soon");
  compare(`a live turn during a first reading by ${how}, against idle`, busy, idle, { atMost: 2 });
  await Promise.all([ext.close(), memory.stop()]);
}

export default async function run(browsers) {
  const history = historyOf(SIZE);
  const { bytes, lines, answers, conversation, sessions } = history;
  const perMb = (count) => round(count / (bytes / 1e6));
  console.log(
    `       ${round(bytes / 1e6)} MB in ${sessions.length} sessions; ${perMb(lines)} lines and ${perMb(answers)} answers to the MB; ${round((100 * conversation) / bytes)}% is conversation`,
  );
  const imports = {};
  for (const browser of browsers) {
    const noted = {};
    const [peer, ours] = await sampled(
      RUNS,
      () => timeSync(history.home),
      () => timeReading(browser, history, startImport, noted),
    );
    imports[browser] = ours;
    const times = `${ours.told}, ${peer.told}`;
    report(
      browser,
      "an import is searchable sooner than agentsview sync by",
      peer.median / ours.median,
      { atLeast: 2 },
      times,
    );
    const disk = `${round(noted.disk / 1e6)} MB`;
    report(browser, "disk, against the source files", noted.disk / bytes, { atMost: 0.25 }, disk);
  }
  if (!imports.chromium) return;
  const [followed] = await sampled(RUNS, () => timeReading("chromium", history, startCompanion));
  compare("through the companion, against the import", followed, imports.chromium, { atMost: 2 });

  const large = historyOf(10 * SIZE);
  for (const [how, start] of Object.entries({ import: startImport, companion: startCompanion })) {
    const noted = {};
    // The small one is timed just before and after, since a machine's speed drifts over minutes.
    const before = await timeReading("chromium", history, start);
    const tenfold = await timeReading("chromium", large, start, noted);
    const after = await timeReading("chromium", history, start);
    const times = [before, tenfold, after].map((ms) => `${round(ms / 1000)} s`).join(", ");
    report("chromium", `ten times the size, by ${how}`, tenfold / ((before + after) / 2), { atMost: 11 }, times);
    report("chromium", "the largest heap meanwhile", noted.heap, { unit: " MB", atMost: 300 });
    report("chromium", "its disk, against the source files", noted.disk / large.bytes, { atMost: 0.25 });
  }
  for (const how of ["import", "companion"]) await liveTurns(large, how);
}
