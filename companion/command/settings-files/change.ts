// Changes other programs' settings, and notes each change so that `keptlog uninstall` can undo it.

import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, extname } from "node:path";
import { getNodeValue } from "jsonc-parser";
import { errorMessage } from "../../../lib/connection/failure";
import { jsonIn, PRIVATE_FILE, PRIVATE_FOLDER, writeIfChanged } from "../../files";
import type { Dialogue } from "../dialogue";
import type { Edit, Wanted } from "./edits";
import { formatOf, JSON_FORMAT } from "./formats";
import { parseObject } from "./json-text";
import { parseToml } from "./toml-tables";

interface ChangedFile {
  file: string;
  wasMissing: boolean;
  edits: Edit[];
}

/** Throws unless the file is UTF-8, since writing it back would otherwise change it. */
const textOf = (file: string): string =>
  existsSync(file)
    ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
    : formatOf(file).empty;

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
    return extname(file) === ".toml" ? parseToml(textOf(file)) : getNodeValue(parseObject(textOf(file)));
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
    return formatOf(file).editsFor(textOf(file), wanted).length === 0;
  } catch {
    return false;
  }
}

export function describeChange({ file, wanted, purpose }: SettingsChange): string {
  const { describeEdits, editsFor } = formatOf(file);
  try {
    return [
      `To ${purpose}, this would change in ${file}:`,
      ...describeEdits(editsFor(textOf(file), wanted), "apply"),
    ].join("\n");
  } catch (error) {
    return `${file} cannot be changed to ${purpose}: ${errorMessage(error)}.`;
  }
}

/** Returns whether it succeeded. `list` is the file in which changes are noted. */
export function makeChange({ file, wanted, purpose }: SettingsChange, list: string, dialogue: Dialogue): boolean {
  const format = formatOf(file);
  try {
    // The file may have changed while the question was open.
    const text = textOf(file);
    const edits = format.editsFor(text, wanted);
    // The note comes first, because undoing a change that was never made does nothing.
    mkdirSync(dirname(list), { recursive: true, mode: PRIVATE_FOLDER });
    const changes = [...changesIn(list), { file, wasMissing: !existsSync(file), edits }];
    writeIfChanged(list, JSON.stringify(changes, null, 2), PRIVATE_FILE);
    rewrite(file, format.withEdits(text, edits));
    dialogue.done(`Changed ${file}, to ${purpose}.`);
    if (format === JSON_FORMAT && !isPlainJson(text))
      dialogue.next(`${file} has comments or a byte-order mark. Remove them, or its program may ignore the file.`);
    return true;
  } catch (error) {
    dialogue.failed(`Did not change ${file}: ${errorMessage(error)}. Correct that, and run “keptlog setup” again.`);
    return false;
  }
}

/** Shows the change, and makes it if the user agrees. */
export async function offerChange(change: SettingsChange, list: string, dialogue: Dialogue): Promise<void> {
  if (await dialogue.confirm(describeChange(change), "Change it?")) makeChange(change, list, dialogue);
  else dialogue.next(`${change.file} is unchanged. To ${change.purpose}, run “keptlog setup” again and agree.`);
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
    const latest = new Map(
      changes.flatMap(({ edits }) => edits).map((edit) => [`${edit.path} ${edit.isItem && edit.after}`, edit]),
    );
    return [`In ${file}, these are set back:`, ...formatOf(file).describeEdits([...latest.values()], "undo")];
  });

/** A change that cannot be undone stays in the list, for another try. */
export function undoChanges(list: string, dialogue: Dialogue): void {
  const left: ChangedFile[] = [];
  for (const [file, changes] of changesByFile(list).filter(([changed]) => existsSync(changed))) {
    try {
      const text = formatOf(file).withoutEdits(
        textOf(file),
        changes.flatMap(({ edits }) => edits),
      );
      if (changes.some(({ wasMissing }) => wasMissing) && text.replace(/\s/g, "") === formatOf(file).empty.trim())
        rmSync(file);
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
