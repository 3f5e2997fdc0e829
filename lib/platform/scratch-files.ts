/** Long enough for a download to finish, with the user choosing where it goes. */
const KEEP_MS = 3_600_000;

/** Removes the temporary files that exports and backups leave in the browser's origin private file system. */
export async function sweepScratchFiles(now: number): Promise<void> {
  const folder = await navigator.storage.getDirectory();
  for await (const handle of folder.values()) {
    if (handle.kind === "file" && (await handle.getFile()).lastModified < now - KEEP_MS)
      await folder.removeEntry(handle.name);
  }
}
