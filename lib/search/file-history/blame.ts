// Finds the change that wrote a line, by following that line through a file's changes. The transcripts do not show what
// people and commands did to the file, so the answer says how sure it is.

import { diffArrays } from "diff";
import { diffOfEdit } from "../../format/call-sections";
import type { Edit } from "../../transcript/blocks";
import type { PathChange } from "./read-history";
import { createLineCompleter } from "./whole-lines";

/** Two versions that differ in more lines than this count as wholly different. */
const MAX_DIFFERENT_LINES = 2000;

/** A shorter piece of text could be in any line. */
const MIN_PIECE_LENGTH = 8;

export type Blame<Change> =
  | { kind: "written"; by: Change }
  /** Newest first. Several changes wrote such a line, or a change may only have kept it, or a command has its text. */
  | { kind: "possible"; by: Change[] }
  | { kind: "removed"; by: Change; removedBy: Change }
  | { kind: "unknown"; because: "older" | "not found" | "no words" };

/** How many lines with the wanted text an edit kept, removed and added. */
type Counts = Record<"kept" | "removed" | "added", number>;

const normalised = (line: string): string => line.trim().replace(/\s+/g, " ").normalize();
const linesOf = (text = ""): string[] => text.split(/\r?\n/);

/** The old and the new lines of each part of the file that an edit shows. */
function hunksOf(edit: Edit): [before: string[], after: string[]][] {
  if (!edit.patch) return [[linesOf(edit.before), linesOf(edit.after)]];
  return diffOfEdit(edit)
    .split(/^@@.*\n/m)
    .map(linesOf)
    .map((lines) => {
      const without = (sign: string): string[] => lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1)));
      return [without("+"), without("-")];
    });
}

/** Agents often remove a line and add it again unchanged, which git does not count as a change. */
function countsOf(edit: Edit, isWanted: (line: string) => boolean): Counts {
  const counts = { kept: 0, removed: 0, added: 0 };
  for (const [before, after] of hunksOf(edit)) {
    if (!before.some(isWanted) && !after.some(isWanted)) continue;
    const parts = diffArrays(before, after, { maxEditLength: MAX_DIFFERENT_LINES }) ?? [
      { value: before, added: false, removed: true },
      { value: after, added: true, removed: false },
    ];
    for (const { value, added, removed } of parts)
      counts[added ? "added" : removed ? "removed" : "kept"] += value.filter(isWanted).length;
  }
  return counts;
}

type Editing = Pick<PathChange, "edits" | "commands" | "mark">;

/** Codex reports a new file as a patch of nothing but added lines. */
const isWholeFile = ({ patch, before }: Edit): boolean => (patch ? !/^[^+\n]/m.test(patch) : before === undefined);
const isDeletion = ({ patch, after }: Edit): boolean => !patch && after === undefined;

/** An agent may rewrite a file by deleting it and then adding it. Those two become one edit, as they do in git. */
function editsInOrder<Change extends Editing>(changes: Change[]): [Change, Edit][] {
  const withWholeLines = createLineCompleter((edit) => hunksOf(edit).map(([, after]) => after.join("\n")));
  const all = changes.flatMap((change) => change.edits.map((edit): [Change, Edit] => [change, withWholeLines(edit)]));
  const isRewrite = (first?: Edit, second?: Edit): boolean =>
    !!first && isDeletion(first) && !!second && !second.patch && isWholeFile(second);
  return all.flatMap(([change, edit], i): [Change, Edit][] => {
    const [previous, next] = [all[i - 1]?.[1], all[i + 1]?.[1]];
    if (isRewrite(edit, next)) return [];
    return [[change, isRewrite(previous, edit) ? { before: previous?.before, after: edit.after } : edit]];
  });
}

function follow<Change extends Editing>(changes: Change[], isWanted: (line: string) => boolean): Blame<Change> {
  /** The changes that may have written a line that is still there. Undefined stands for an author outside them. */
  let authors = new Set<Change | undefined>();
  let present = 0;
  let removal: Blame<Change> | undefined;
  /** The file's whole text has been seen, so a line that it lacked is new. */
  let isKnown = false;
  function removeAll(removedBy: Change): void {
    const by = [...authors].at(-1);
    removal = by ? { kind: "removed", by, removedBy } : removal;
    [authors, present] = [new Set(), 0];
  }
  for (const [i, [change, edit]] of editsInOrder(changes).entries()) {
    const { kept, removed, added } = countsOf(edit, isWanted);
    if (isWholeFile(edit)) {
      if (added === 0) removeAll(change);
      if (added > present && (edit.overwrites || i > 0) && !isKnown) authors.add(undefined);
      if (added > present) authors.add(change);
      [present, isKnown] = [added, true];
      continue;
    }
    if (kept + removed > present) [authors, present] = [authors.add(undefined), kept + removed];
    if (removed > 0 && removed === present) removeAll(change);
    else present -= removed;
    if (added > 0) [authors, present] = [authors.add(change), present + added];
  }
  const known = [...authors].filter((author) => author !== undefined).reverse();
  if (known[0]) return authors.size === 1 ? { kind: "written", by: known[0] } : { kind: "possible", by: known };
  return authors.size > 0
    ? { kind: "unknown", because: "older" }
    : (removal ?? { kind: "unknown", because: "not found" });
}

/** Whether an edit replaced a piece of some line with a piece of this one. */
function wrotePieceOf(line: string, { before, after = "" }: Edit): boolean {
  const piece = normalised(after);
  return !!before && piece.length >= MIN_PIECE_LENGTH && line.includes(piece) && !line.includes(normalised(before));
}

/**
 * `changes` are oldest first. Indentation is ignored. If no line equals the text, one that contains it will do. Of
 * several lines, the longest is looked for.
 */
export function blame<Change extends Editing>(changes: Change[], text: string): Blame<Change> {
  const wanted = linesOf(text)
    .map(normalised)
    .reduce((a, b) => (b.length > a.length ? b : a));
  if (!/[\p{L}\p{N}]/u.test(wanted)) return { kind: "unknown", because: "no words" };
  const standing = changes.filter(({ mark }) => !mark);
  const isFound = (result: Blame<Change>): boolean => result.kind !== "unknown" || result.because === "older";
  // Undoing a turn does not always undo its edits, so a reverted change is tried too.
  const attempts = [
    (line: string) => normalised(line) === wanted,
    (line: string) => normalised(line).includes(wanted),
  ].flatMap((isWanted) => [() => follow(standing, isWanted), () => follow(changes, isWanted)]);
  let result: Blame<Change> = { kind: "unknown", because: "not found" };
  for (const attempt of attempts) if (!isFound(result)) result = attempt();
  if (result.kind !== "unknown") return result;
  const possible = changes.filter(
    ({ commands, edits }) =>
      commands.some((command) => normalised(command).includes(wanted)) ||
      edits.some((edit) => wrotePieceOf(wanted, edit)),
  );
  return possible.length > 0 ? { kind: "possible", by: possible.reverse() } : result;
}
