// The automatic backup of a stepped background, stored by the companion's own code in a scratch folder.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { backupRequests } from "../../companion/backups.ts";
import { foldersBeside } from "../../companion/folders.ts";
import { assembleBackup } from "../../lib/data/automatic-backup/assemble.ts";
import { listBackupFiles } from "../../lib/data/automatic-backup/files.ts";
import { createBackupWriter } from "../../lib/data/automatic-backup/job.ts";
import { CompanionGone } from "../../lib/sources/jsonl/companion-client.ts";
import { setMeta } from "../../lib/store/core/meta.ts";
import { scratch } from "../rig/process.ts";

const NAME = "chromium-2027-01-01-00000000";

export async function backingUp(k) {
  const folders = foldersBeside(join(scratch("data"), "companion"));
  const requests = backupRequests(folders);
  const folder = join(folders.backups, NAME);
  await setMeta(k.db, "backup", { name: NAME, others: [] });
  const companion = {
    async ask(ask, ...args) {
      const result = await requests[ask](...args);
      await backup.onRequest?.(ask, ...args);
      return result;
    },
  };
  let writer = createBackupWriter(k.ctx, companion, NAME);

  const backup = {
    folder,
    /** Runs after the companion has done a request, before its reply arrives. */
    onRequest: undefined,
    step: () => writer.step(),
    checkAgain: () => writer.checkAgain(),
    async finish() {
      while ((await writer.step(true)) === 0);
    },
    /** Kills the browser after that many requests, unless the backup is complete by then. */
    async killAfter(count) {
      backup.onRequest = () => (count-- > 0 ? undefined : Promise.reject(new CompanionGone("Killed")));
      await backup.finish();
      backup.onRequest = undefined;
      writer = createBackupWriter(k.ctx, companion, NAME);
    },
    /** Every file's text, by its path. Throws if one is damaged. */
    texts: () =>
      Object.fromEntries(
        readdirSync(folder, { recursive: true })
          .filter((path) => path.endsWith(".gz"))
          .map((path) => [path, String(gunzipSync(readFileSync(join(folder, path))))]),
      ),
    /** Reads it as the settings page does. */
    async assembled() {
      const paths = await listBackupFiles(companion, NAME);
      const read = (wanted) =>
        Promise.all(
          wanted.map(({ path, offset }) =>
            companion.ask("readBackupFile", { backup: NAME, path }, offset).catch(() => null),
          ),
        );
      const { bytes, damaged } = assembleBackup({ savedAt: k.now(), paths, read }, () => {});
      return { file: await new Response(bytes).blob(), damaged };
    },
  };
  return backup;
}
