// Runs the automatic backup over the current connection to the companion, and lets pages read other installs' backups.

import { listBackupFiles } from "../data/automatic-backup/files";
import { type BackupWriter, createBackupWriter } from "../data/automatic-backup/job";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import type { StartJob } from "../jobs/scheduler";
import { type Companion, CompanionGone } from "../sources/jsonl/companion-client";
import { changeBackupStatus } from "../store/backup/queue";
import { changeMeta, getMeta } from "../store/core/meta";
import type { BackupCommands } from "./commands/types";
import type { Host } from "./host";

export interface AutomaticBackup {
  /** Resolves with the name of this install's backup. */
  start(companion: Companion, browser: string): Promise<string>;
  commands: BackupCommands;
  wake(): void;
}

const newName = (browser: string, now: number): string =>
  [
    browser.toLowerCase().replace(/\W+/g, "-"),
    new Date(now).toLocaleDateString("sv"),
    crypto.randomUUID().slice(0, 8),
  ].join("-");

export function createAutomaticBackup(ctx: JobContext, host: Host, startJob: StartJob): AutomaticBackup {
  const { db } = ctx;
  let current: { companion: Companion; writer: BackupWriter; name: string } | undefined;

  const step = (isUrgent: boolean): Promise<number> =>
    host.lock("backup", async () => (await current?.writer.step(isUrgent)) ?? NEVER);
  const wake = startJob({
    step: () => step(false),
    wakesOn: ["backupQueue", "meta.config", "meta.companion", "meta.companionFrom"],
    spacingMs: 500,
  });

  function connected(): Companion {
    if (!current || current.companion.gone) throw new Error("The companion is not running.");
    return current.companion;
  }

  const commands: BackupCommands = {
    async findBackups() {
      if (!current || current.companion.gone) return;
      const { companion, name } = current;
      // A folder that cannot be listed cannot be written either, which the job reports.
      const all = await companion.ask("listBackups").catch(() => []);
      const others = all.filter((other) => other.name !== name && other.hasSessions);
      await changeBackupStatus(db, { others: others.sort((a, b) => b.savedAt - a.savedAt) });
    },
    async updateBackup() {
      connected();
      await host.lock("backup", async () => current?.writer.checkAgain());
      while ((await step(true)) === 0);
    },
    listBackupFiles: async (backup) => listBackupFiles(connected(), backup),
    readBackupFiles: async (backup, wanted) =>
      Promise.all(
        wanted.map(({ path, offset }) =>
          connected()
            .ask("readBackupFile", { backup, path }, offset)
            .catch((error: unknown) => (error instanceof CompanionGone ? Promise.reject(error) : null)),
        ),
      ),
  };

  return {
    commands,
    wake,
    async start(companion, browser) {
      await changeMeta(db, "backup", (status) =>
        status ? undefined : { name: newName(browser, ctx.now()), others: [] },
      );
      const { name = "" } = (await getMeta(db, "backup")) ?? {};
      current = { companion, name, writer: createBackupWriter(ctx, companion, name) };
      await commands.findBackups();
      wake();
      return name;
    },
  };
}
