// Works out the edits that give a JSON file certain values, and applies or undoes them.

import { jsonAt, nodeAt, withoutValue, withValue } from "./json-text";

export interface Wanted {
  path: string[];
  value: boolean | number | string;
}

/** `before` and `after` are JSON, as written in the file. A property that was added has no `before`. */
export interface Edit {
  path: string[];
  before?: string;
  after: string;
}

const NEW_OBJECT = "{}";

export const withEdits = (text: string, edits: Edit[]): string =>
  edits.reduce((edited, { path, after }) => withValue(edited, path, after), text);

/** Throws if the text cannot be parsed, or has something other than an object on the way to a value. */
export function editsFor(text: string, wanted: Wanted[]): Edit[] {
  const edits: Edit[] = [];
  for (const { path, value } of wanted) {
    for (const depth of path.keys()) {
      const [edited, upTo, isLast] = [withEdits(text, edits), path.slice(0, depth + 1), depth === path.length - 1];
      const node = nodeAt(edited, upTo);
      if (isLast ? node?.value !== value : !node)
        edits.push({ path: upTo, before: jsonAt(edited, upTo), after: isLast ? JSON.stringify(value) : NEW_OBJECT });
    }
  }
  // This throws if the last edit cannot be made.
  withEdits(text, edits);
  return edits;
}

/** A value that the user has changed since stays, and so does an added object that they have put more into. */
export function withoutEdits(text: string, edits: Edit[]): string {
  return edits.reduceRight((edited, { path, before, after }) => {
    if (jsonAt(edited, path)?.replace(/^\{\s*\}$/, NEW_OBJECT) !== after) return edited;
    return before === undefined ? withoutValue(edited, path) : withValue(edited, path, before);
  }, text);
}

/** Shows only these values, because the file's other lines may hold a key. */
export const describeEdits = (edits: Edit[], direction: "apply" | "undo"): string[] =>
  edits
    .filter(({ after }) => after !== NEW_OBJECT)
    .map(
      ({ path, before = "not set", after }) =>
        `  ${path.join(".")}: ${(direction === "apply" ? [before, after] : [after, before]).join(" → ")}`,
    );
