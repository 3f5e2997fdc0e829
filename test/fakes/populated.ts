// A store with something of every kind in it.

import { incidentsOf } from "../../lib/store/core/incidents.ts";
import { readConfig, readTotals } from "../../lib/store/core/meta.ts";
import { writeLogs } from "../../lib/store/log/logs.ts";
import { delivering } from "./delivering.ts";
import { importText, sample } from "./files.ts";
import { recording } from "./recordings.ts";
import { LOGIN } from "./stepped.ts";
import { conversation, delta, sessionEvents, streaming } from "./transcripts.ts";

export const KEY = "a-key-that-must-stay-here";

export async function populated() {
  const k = await delivering(2, undefined, {
    settings: { maskPatterns: ["ACME-\\d+"], localProjects: ["/private"], logLimit: 5000, delays: { idleMs: 600_000 } },
  });
  await k.commands.connectMemory({ ...LOGIN, key: KEY });
  for (const name of ["retry", "permission", "subagent", "revert", "fork", "auto-compaction"])
    await k.record(...recording(name).events);
  const [deleted, local] = [conversation(k.now(), 1), conversation(k.now(), 1, { directory: "/private/x" })];
  await k.record(...sessionEvents(deleted), ...sessionEvents(local));
  k.wait(86_400_000);
  await k.flush();
  await k.commands.deleteSession(deleted.info.id, false);
  await importText(k, sample("unfinished"));
  await k.commands.star(k.id, true, k.ids[0]);
  await k.commands.rename(k.id, "A name of my own");
  await k.commands.saveSettings({ paused: true });
  await k.turn("Queued", "Also queued");
  await k.flush(k.id);
  const [user] = await k.turn("Waiting", "Also waiting");
  const stream = streaming(user, k.now());
  await k.record(...stream.start, delta(stream.part, "Still streaming. ".repeat(150)));
  await k.db.gaps.put({ engine: "http://127.0.0.1:4096", from: k.now(), to: k.now() });
  await writeLogs(
    k.db,
    k.logs.map((entry) => ({ ...entry, time: k.now() })),
    5000,
  );
  return k;
}

/** What a user can see of a store. */
export async function visible(k) {
  const sessions = [];
  for (const { id, info, name, counts, starred = false, lastError } of await k.db.sessions.toArray()) {
    const messages = (await k.full(id)).map(({ message, info, parts }) => ({
      info,
      state: message.state,
      starred: !!message.starred,
      removed: !!message.removedAt,
      parts: parts.map(({ data, removed = false }) => ({ data, removed })),
    }));
    sessions.push({
      id,
      info,
      name,
      starred,
      lastError,
      pending: counts.pending,
      cost: counts.cost,
      marks: await incidentsOf(k.db, id),
      messages,
    });
  }
  const { pending, committed, local } = await readTotals(k.db);
  const logs = (await k.db.logs.toArray()).map(({ code, message, time }) => ({ code, message, time }));
  const [links, commits, gaps, tombstones] = await Promise.all(
    ["links", "commits", "gaps", "tombstones"].map((name) => k.db[name].toArray()),
  );
  return JSON.parse(
    JSON.stringify({
      config: await readConfig(k.db),
      totals: { pending, committed, local },
      sessions,
      links,
      commits,
      gaps,
      tombstones,
      logs,
    }),
  );
}
