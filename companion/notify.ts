// Notifies the extension when files change, and of which sessions are running.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { numberField, textField } from "../lib/connection/fields";
import type { AgentRun, ListedFile, Notice } from "../lib/sources/jsonl/companion-protocol";
import { fileKindOf } from "../lib/sources/jsonl/paths";
import type { AgentHome } from "./homes";
import { isAlive } from "./running";
import { watchTree } from "./watch";

/** An answer is written as several lines in quick succession, which are reported together. */
const DEBOUNCE_MS = 15;
/** Polling finds a folder that did not exist yet, an agent that was killed, and a write that raised no event. */
const POLL_MS = 2000;
/** A rescan covers file systems that send no events. */
const RESCAN_MS = 30_000;
/** A path is at most about 2 kB as JSON, so this many fit in one message. */
const FILES_IN_NOTICE = 400;

/** Undefined while the file is being written. */
function runIn(file: string): (AgentRun & { pid: number }) | undefined {
  try {
    const record: unknown = JSON.parse(readFileSync(file, "utf8"));
    const [sessionId = "", status = "", waitingFor] = ["sessionId", "status", "waitingFor"].map((key) =>
      textField(record, key)?.slice(0, 200),
    );
    return { pid: numberField(record, "pid") ?? 0, sessionId, status, waitingFor };
  } catch {
    return undefined;
  }
}

export function startNotifying(homes: AgentHome[], send: (notice: Notice) => void): void {
  const changed = new Map<string, ListedFile>();
  const runs = new Map<string, ReturnType<typeof runIn>>();
  const lastSent = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;

  function sendIfNew(notice: Notice): void {
    const json = JSON.stringify(notice);
    if (lastSent.get(notice.notice) !== json) send(notice);
    lastSent.set(notice.notice, json);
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
    const { format, root, prefix, label, transcripts, titles, runs: ofRuns = [] } = home;
    const tree = watchTree(root, [...transcripts, ...titles, ...ofRuns], (names, stamp) => {
      const [kind, file] = [fileKindOf(home, names), join(root, ...names)];
      if (kind) changed.set(file, { format, path: prefix + names.join("/"), kind, modified: 0, ...stamp });
      else if (stamp) runs.set(file, runIn(file) ?? runs.get(file));
      else runs.delete(file);
      timer ??= setTimeout(flush, DEBOUNCE_MS);
    });
    return { format, folder: root, label, tree };
  });

  function poll(isRescan: boolean): void {
    for (const { tree } of watched) tree[isRescan ? "rescan" : "poll"]();
    flush();
    sendIfNew({
      notice: "listed",
      folders: watched
        .map(({ format, folder, label, tree }) => ({ format, folder, label, exists: tree.status().exists }))
        .filter(({ label, exists }) => exists || !label),
      unreadable: watched.map(({ tree }) => tree.status().unreadable).find(Boolean),
    });
  }
  poll(false);
  setInterval(poll, POLL_MS, false);
  setInterval(poll, RESCAN_MS, true);
}
