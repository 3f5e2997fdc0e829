// Memory while backing up and restoring 1 GB. It is read from /proc, so this needs Linux.
import { createWriteStream, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { BACKUP_FORMAT, BACKUP_VERSION } from "../../lib/data/model/backup-format.ts";
import { defaultSettings } from "../../lib/settings/settings.ts";
import { openCode1 } from "../../lib/sources/opencode/v1/source.ts";
import { launch } from "../rig/browser.ts";
import { choose, press } from "../rig/page.ts";
import { scratch } from "../rig/process.ts";
import { report, round } from "./report.ts";
import { codingSession, LONG_AGO, totals } from "./seed.ts";

const SIZE = Number(process.env.BACKUP_MB ?? 1000) * 1e6;
const HOUR = 3_600_000;

/** Coding sessions in which each command printed about 20 kB. */
async function writeBackup(path) {
  const { format } = openCode1;
  const made = { messages: 0, bytes: 0 };
  function* lines() {
    const config = { installedAt: LONG_AGO, settings: defaultSettings(), connection: null };
    yield `${JSON.stringify({ format: BACKUP_FORMAT, version: BACKUP_VERSION, createdAt: LONG_AGO, config })}\n`;
    let count = 0;
    for (; made.bytes < SIZE; count++) {
      const { info, messages } = codingSession(500, { created: LONG_AGO + count });
      yield `${JSON.stringify({ kind: "session", session: { id: info.id, format, info, activeAt: info.time.updated }, marks: [] })}\n`;
      for (const { info: about, parts } of messages) {
        for (const { state } of parts)
          if (state)
            state.output = Array.from(
              { length: 400 },
              (_, i) => `${Math.random().toString(36)} ${state.output.slice(i, i + 36)}`,
            ).join("\n");
        const { created } = about.time;
        const message = {
          id: about.id,
          format,
          order: created,
          created,
          info: about,
          changedAt: created,
          receipts: {},
          state: "pending",
        };
        const line = `${JSON.stringify({ kind: "message", sessionId: info.id, message, parts: parts.map((data) => ({ id: data.id, data })) })}\n`;
        made.bytes += line.length;
        made.messages++;
        yield line;
      }
    }
    yield `${JSON.stringify({ kind: "end", lines: count + made.messages })}\n`;
  }
  await pipeline(lines, createGzip({ level: 1 }), createWriteStream(path));
  return made;
}

/** The memory of all of a browser's processes, in MB, without the file cache. */
function memoryOf(leader) {
  let kB = 0;
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const group = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[2];
      if (Number(group) !== leader) continue;
      for (const [, size] of readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").matchAll(
        /^Pss_(?:Anon|Shmem): +(\d+)/gm,
      ))
        kB += Number(size);
    } catch {
      // The process has just exited.
    }
  }
  return kB / 1000;
}

/** Waits inside the page. Asking from outside many times a second would add up to 80 MB to Firefox by itself. */
const untilShown = (words) => `new Promise((resolve, reject) => {
  function look() {
    const failure = document.querySelector("#data [role=alert]");
    if (failure) reject(new Error(failure.textContent));
    else if (document.querySelector("#data")?.textContent.includes("${words}")) resolve();
    else setTimeout(look, 250);
  }
  look();
})`;

async function growth(ext, work) {
  const { pid } = ext.browser.process();
  const before = memoryOf(pid);
  const began = performance.now();
  let peak = before;
  const timer = setInterval(() => (peak = Math.max(peak, memoryOf(pid))), 250);
  const result = await work().finally(() => clearInterval(timer));
  return [peak - before, `${round((performance.now() - began) / 1000)} s`, result];
}

export default async function files(browsers) {
  const path = join(scratch("backup"), "large.jsonl.gz");
  const { messages, bytes } = await writeBackup(path);
  const target = { unit: " MB", atMost: 300 };
  const size = `${round(bytes / 1e6)} MB, ${round(messages)} messages`;
  for (const name of browsers) {
    let ext = await launch(name);
    const options = await ext.open("options.html");
    const shows = (words) => options.evaluate(untilShown(words));
    const [restoring, restoreTime] = await growth(ext, async () => {
      await choose(options, [path]);
      await shows("is whole");
      await press(options, "Restore ", "#data .notice");
      await shows("Restored.");
    });
    if ((await totals(ext)).pending !== messages) throw new Error("The restore is not whole");
    report(name, `Memory added by restoring ${size}`, restoring, target, restoreTime);

    // Restart the browser, so that memory left over from the restore does not hide what the backup uses.
    await ext.close();
    ext = await launch(name, { profile: ext.profile });
    const again = await ext.open("options.html");
    const [backingUp, backupTime, written] = await growth(ext, () =>
      ext.download(() => press(again, "Back up now"), HOUR),
    );
    report(
      name,
      "Memory added by backing it up",
      backingUp,
      target,
      `${backupTime}, ${round(statSync(written).size / 1e6)} MB packed`,
    );
    await ext.close();
  }
}
