// Telling the extension, unasked, which files have changed and which sessions are running.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { numberField, textField } from "../lib/connection/fields";
import type { Notice, Run, SeenFile } from "../lib/sources/companion-protocol";
import { kindOf } from "../lib/sources/journal-paths";
import type { Home } from "./read";
import { watchTree } from "./watch";

/** An answer is several lines in a row, and they are told of together. */
const GATHER_MS = 15;
/** For a folder that does not exist yet, and for an agent that was killed. */
const LOOK_MS = 2000;
/** For a disk that gives no events. */
const SWEEP_MS = 30_000;
/** A path has at most some 2 kB as JSON. */
const FILES_IN_NOTICE = 400;

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Undefined while the file is being written. */
function runIn(file: string): (Run & { pid: number }) | undefined {
  try {
    const told: unknown = JSON.parse(readFileSync(file, "utf8"));
    const [sessionId = "", status = "", waitingFor] = ["sessionId", "status", "waitingFor"].map((key) =>
      textField(told, key)?.slice(0, 200),
    );
    return { pid: numberField(told, "pid") ?? 0, sessionId, status, waitingFor };
  } catch {
    return undefined;
  }
}

export function startTelling(homes: Home[], send: (notice: Notice) => void): void {
  const changed = new Map<string, SeenFile>();
  const runs = new Map<string, ReturnType<typeof runIn>>();
  const said = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;

  function sendIfNew(notice: Notice): void {
    const json = JSON.stringify(notice);
    if (said.get(notice.notice) !== json) send(notice);
    said.set(notice.notice, json);
  }

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const files = [...changed.values()];
    changed.clear();
    for (let at = 0; at < files.length; at += FILES_IN_NOTICE)
      send({ notice: "files", files: files.slice(at, at + FILES_IN_NOTICE) });
    const alive = [...runs.values()].flatMap((run) => (run && isAlive(run.pid) ? run : []));
    sendIfNew({ notice: "runs", runs: alive.map(({ pid: _, ...run }) => run) });
  }

  const watched = homes.map((home) => {
    const { format, root, transcripts, titles, runs: ofRuns = [] } = home;
    const tree = watchTree(root, [...transcripts, ...titles, ...ofRuns], (names, stamp) => {
      const [kind, file] = [kindOf(home, names), join(root, ...names)];
      if (kind) changed.set(file, { format, path: names.join("/"), kind, modified: 0, ...stamp });
      else if (stamp) runs.set(file, runIn(file) ?? runs.get(file));
      else runs.delete(file);
      timer ??= setTimeout(flush, GATHER_MS);
    });
    return { format, folder: root, tree, found: tree.sweep() };
  });

  function look(atAll: boolean): void {
    for (const home of watched)
      if (atAll || !home.found.exists || home.found.unreadable) home.found = home.tree.sweep();
    flush();
    sendIfNew({
      notice: "listed",
      folders: watched.map(({ format, folder, found }) => ({ format, folder, exists: found.exists })),
      unreadable: watched.map(({ found }) => found.unreadable).find(Boolean),
    });
  }
  look(false);
  setInterval(look, LOOK_MS, false);
  setInterval(look, SWEEP_MS, true);
}
