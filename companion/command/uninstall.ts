// `keptlog uninstall`. It removes what the setup made, except for the backups.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { errorMessage } from "../../lib/connection/failure";
import { type Folders, foldersBeside } from "../folders";
import { earlierConfig, uninstall as removeCompanion } from "../install/install";
import { companionFolderOn, thisMachine } from "../install/systems";
import { startDialogue } from "./dialogue";
import { findExtensions } from "./extension";
import { describeChanges, undoChanges } from "./settings-files/change";
import { findBrowsers } from "./setup/browsers";

/** Resolves with why a backup may be incomplete. */
async function finishBackups({ running, backups }: Folders): Promise<string | undefined> {
  try {
    const found = await findExtensions(running);
    if (found.length === 0 && !existsSync(backups)) return "no automatic backup was made";
    for (const extension of found) {
      await extension.ask("backUp");
      const { backup } = await extension.ask("status");
      if (!backup) return `the automatic backup is turned off in ${extension.browser}`;
      if (backup.isFailing) return `it cannot be written in ${backup.folder}`;
    }
  } catch (error) {
    return errorMessage(error);
  }
}

export async function uninstall(options: { json?: boolean; yes?: boolean }): Promise<number> {
  // A script has nobody to ask, and has said what it wants.
  const dialogue = startDialogue({ ...options, yes: options.yes || options.json || !process.stdin.isTTY });
  const machine = thisMachine();
  const folders = foldersBeside(companionFolderOn(machine));
  const { companion, chromeExtension, firefoxPackage, changedSettings, backups, data, command, briefs, notices } =
    folders;
  const present = [companion, chromeExtension, firefoxPackage, command, briefs, notices].filter((path) =>
    existsSync(path),
  );
  const changes = describeChanges(changedSettings);
  if (present.length + changes.length === 0) {
    dialogue.done("Keptlog is not set up, so there is nothing to remove.");
    return dialogue.end({ removed: [] });
  }
  const incomplete = await finishBackups(folders);
  const hasData = findBrowsers(machine, earlierConfig(machine)?.profiles ?? []).some(
    ({ installs }) => installs.length > 0,
  );
  // Without its folder, a browser cannot open the data that the backup lacks.
  const listed = present.filter((path) => !(path === chromeExtension && hasData && incomplete));
  const details = ["This removes:", ...listed.map((path) => `  ${path}`), ...changes, "Backups are kept."];
  if (!(await dialogue.confirm(details.join("\n"), "Uninstall Keptlog?"))) {
    dialogue.failed("Nothing was removed.");
    return dialogue.end({ removed: [] });
  }
  undoChanges(changedSettings, dialogue);
  removeCompanion(machine);
  // An agent whose settings could not be changed still runs the command.
  const removed = listed.filter((path) => path !== command || !existsSync(changedSettings));
  for (const path of removed) rmSync(path, { recursive: true, force: true });
  if (existsSync(data) && readdirSync(data).length === 0) rmSync(data, { recursive: true });
  for (const path of removed) dialogue.done(`Removed ${path}`);
  if (existsSync(backups)) dialogue.done(`Your backups stay in ${backups}`);
  dialogue.next(
    hasData && incomplete
      ? `The extension stays, because the backup may lack some of its data: ${incomplete}.\nPress “Back up now” in its settings, remove it from your browser, and run “keptlog uninstall” again.`
      : "Remove Keptlog from your browser's extensions. To remove this command, run: npm uninstall --global keptlog",
  );
  return dialogue.end({ removed, backups: existsSync(backups) ? backups : undefined });
}
