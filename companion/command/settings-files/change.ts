// Changes other programs' settings, and notes each change so that `keptlog uninstall` can undo it.

import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { getNodeValue } from "jsonc-parser";
import { errorMessage } from "../../../lib/connection/failure";
import { jsonIn, PRIVATE_FILE, PRIVATE_FOLDER, writeIfChanged } from "../../files";
import type { Dialogue } from "../dialogue";
import { describeEdits, type Edit, editsFor, type Wanted, withEdits, withoutEdits } from "./edits";
import { parseObject } from "./json-text";

interface ChangedFile {
  file: string;
  wasMissing: boolean;
  edits: Edit[];
}

const EMPTY = "{}\n";

/** Throws unless the file is UTF-8, since writing it back would otherwise change it. */
const textOf = (file: string): string =>
  existsSync(file) ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file)) : EMPTY;

/** Undefined if the file is missing, or can be read. */
export function whyUnreadable(file: string): string | undefined {
  try {
    parseObject(textOf(file));
  } catch (error) {
    return errorMessage(error);
  }
}

function isPlainJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Undefined if the file cannot be read. */
export function settingsIn(file: string): unknown {
  try {
    return getNodeValue(parseObject(textOf(file)));
  } catch {
    return undefined;
  }
}

/** A link stays a link, and the file keeps its permissions. */
function rewrite(file: string, text: string): void {
  const [real, mode] = existsSync(file) ? [realpathSync(file), statSync(file).mode] : [file, PRIVATE_FILE];
  if (!(mode & 0o200)) throw new Error("it is read-only");
  writeIfChanged(real, text, PRIVATE_FILE);
  chmodSync(real, mode);
}

const changesIn = (list: string): ChangedFile[] => (jsonIn(list) as ChangedFile[] | undefined) ?? [];

export interface SettingsChange {
  file: string;
  wanted: Wanted[];
  /** Completes "To …", such as "turn off the plugin's capture". */
  purpose: string;
}

/** Whether the file has the values already. */
export function isSettled({ file, wanted }: SettingsChange): boolean {
  try {
    return editsFor(textOf(file), wanted).length === 0;
  } catch {
    return false;
  }
}

/** Shows the change, and makes it if the user agrees. `list` is the file in which changes are noted. */
export async function offerChange(
  { file, wanted, purpose }: SettingsChange,
  list: string,
  dialogue: Dialogue,
): Promise<void> {
  try {
    const shown = describeEdits(editsFor(textOf(file), wanted), "apply").join("\n");
    if (!(await dialogue.confirm(`To ${purpose}, this would change in ${file}:\n${shown}`, "Change it?")))
      return dialogue.next(`${file} is unchanged. To ${purpose}, run “keptlog setup” again and agree.`);
    // The file may have changed while the question was open.
    const text = textOf(file);
    const edits = editsFor(text, wanted);
    // The note comes first, because undoing a change that was never made does nothing.
    mkdirSync(dirname(list), { recursive: true, mode: PRIVATE_FOLDER });
    const changes = [...changesIn(list), { file, wasMissing: !existsSync(file), edits }];
    writeIfChanged(list, JSON.stringify(changes, null, 2), PRIVATE_FILE);
    rewrite(file, withEdits(text, edits));
    dialogue.done(`Changed ${file}, to ${purpose}.`);
    if (!isPlainJson(text))
      dialogue.next(`${file} has comments or a byte-order mark. Remove them, or its program may ignore the file.`);
  } catch (error) {
    dialogue.failed(`Did not change ${file}: ${errorMessage(error)}. Correct that, and run “keptlog setup” again.`);
  }
}

/** The changes to each file, oldest first. A file has several if another program rewrote it between two setups. */
function changesByFile(list: string): [file: string, ChangedFile[]][] {
  const changes = changesIn(list);
  return [...new Set(changes.map(({ file }) => file))].map((file) => [
    file,
    changes.filter((one) => one.file === file),
  ]);
}

/** The files and values that `undoChanges` would set back. */
export const describeChanges = (list: string): string[] =>
  changesByFile(list).flatMap(([file, changes]) => {
    const latest = new Map(changes.flatMap(({ edits }) => edits).map((edit) => [edit.path.join(), edit]));
    return [`In ${file}, these are set back:`, ...describeEdits([...latest.values()], "undo")];
  });

/** A change that cannot be undone stays in the list, for another try. */
export function undoChanges(list: string, dialogue: Dialogue): void {
  const left: ChangedFile[] = [];
  for (const [file, changes] of changesByFile(list).filter(([changed]) => existsSync(changed))) {
    try {
      const text = withoutEdits(
        textOf(file),
        changes.flatMap(({ edits }) => edits),
      );
      if (changes.some(({ wasMissing }) => wasMissing) && text === EMPTY) rmSync(file);
      else rewrite(file, text);
      dialogue.done(`Undid the change to ${file}.`);
    } catch (error) {
      left.push(...changes);
      dialogue.failed(
        `Did not change ${file}: ${errorMessage(error)}. Correct that, and run “keptlog uninstall” again.`,
      );
    }
  }
  if (left.length > 0) writeIfChanged(list, JSON.stringify(left, null, 2), PRIVATE_FILE);
  else rmSync(list, { force: true });
}
