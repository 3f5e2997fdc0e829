// Scenarios of problems in the browser itself.
import { expect } from "vitest";
import { diagnostics } from "../../lib/status/diagnostics.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { newDatabase } from "../fakes/stepped.ts";

export const BROWSER = [
  {
    name: "the disk is full",
    codes: { "storage.failed": /Free some disk space/, "storage.recovered": "" },
    async run(w) {
      let isFull = false;
      const full = () => Promise.reject(new DOMException("Disk full", "QuotaExceededError"));
      const failing = (table) => ({ ...table, mutate: (request) => (isFull ? full() : table.mutate(request)) });
      w.close();
      [w.db, w.k] = [newDatabase(), undefined];
      w.db.use({ stack: "dbcore", create: (core) => ({ ...core, table: (name) => failing(core.table(name)) }) });
      await w.open();
      await w.setUp();
      isFull = true;
      const session = await w.engine.session("Said meanwhile");
      await session.say(w.prompt());
      await w.bad(/storage is full or failing/);
      isFull = false;
      await expect.poll(() => w.k.texts(session.id)).toHaveLength(2);
    },
  },
  {
    name: "a part of Keptlog keeps failing",
    codes: { "internal.error": /tried again.*Copy diagnostics/ },
    host: (w) => ({
      showBadge: async () => w.isBroken && Promise.reject(new TypeError("No badge for “Private title”")),
    }),
    async run(w) {
      w.isBroken = true;
      await w.talk("Private title");
      expect((await w.bad(/keeps failing/)).remedy.section).toBe("diagnostics");
      const report = diagnostics(await w.overview(), {}, await w.logged("internal.error"));
      expect([report.includes("Private"), JSON.parse(report)]).toMatchObject([
        false,
        { verdict: "error", keepsFailing: true, log: [expect.stringMatching(/internal.error.* TypeError$/)] },
      ]);
      w.isBroken = false;
      await w.ok();
      await w.commands.clearLogs();
    },
  },
  {
    name: "a backup of a later release has a rule that cannot run, and a code that is not known",
    codes: { "backup.restored": "", "log.unknown": "", "rule.broken": /Correct it in the settings/ },
    async run(w) {
      const later = { db: newDatabase(), now: Date.now };
      await changeConfig(later.db, (config) => ({
        ...config,
        installedAt: Date.now(),
        settings: { ...config.settings, maskPatterns: ["(\\d)\\1"] },
      }));
      await later.db.logs.add({
        code: "weather.changed",
        level: "info",
        source: "engine",
        message: "Rain",
        time: 1,
        firstTime: 1,
        count: 1,
      });
      await restore(w, await backupOf(later), false);
      expect((await w.bad(/until a privacy rule is corrected/)).remedy.section).toBe("privacy");
      await w.commands.saveSettings({ maskPatterns: [] });
    },
  },
  {
    name: "sessions are deleted and pruned, and their rows go with them",
    codes: { "session.removed": "", "retention.pruned": "" },
    async run(w) {
      const [deleted, pruned] = [await w.deliver(), await w.deliver()];
      await w.logged("delivery.committed", 2);
      await w.talk("The newest");
      await w.commands.deleteSession(deleted.id, false);
      await w.commands.saveSettings({ keepSessions: 1 });
      await w.logged("retention.pruned");
      expect((await w.k.logs("delivery.committed")).filter(({ sessionId }) => sessionId === pruned.id)).toEqual([]);
    },
  },
];
