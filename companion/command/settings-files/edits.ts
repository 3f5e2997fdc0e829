// Works out the edits that give a JSON file certain values, and applies or undoes them.

import { getNodeValue, type Node } from "jsonc-parser";
import { isSameJson } from "../../../lib/transcript/hash";
import { jsonAt, nodeAt, withItem, withoutChild, withValue } from "./json-text";

export interface Wanted {
  path: string[];
  value: unknown;
  /** The value is one item of the list at `path`. */
  isItem?: boolean;
}

/** `before` and `after` are as written in the file. What was added has no `before`. */
export interface Edit {
  path: string[];
  before?: string;
  after: string;
  isItem?: boolean;
}

const [NEW_OBJECT, NEW_LIST] = ["{}", "[]"];

/** Values are compared, and not their text, because an agent may save its settings in its own layout. */
function findEqual(text: string, { path, isItem }: Pick<Edit, "path" | "isItem">, value: unknown): Node | undefined {
  const node = nodeAt(text, path);
  const among = isItem ? (node?.type === "array" && node.children) || [] : [node];
  return among.findLast((one) => one && isSameJson(getNodeValue(one), value));
}

export const withEdits = (text: string, edits: Edit[]): string =>
  edits.reduce((edited, { path, after, isItem }) => (isItem ? withItem : withValue)(edited, path, after), text);

/** Throws if the text cannot be parsed, or has something other than an object on the way to a value. */
export function editsFor(text: string, wanted: Wanted[]): Edit[] {
  const edits: Edit[] = [];
  let edited = text;
  function add(edit: Edit): void {
    edits.push(edit);
    edited = withEdits(edited, [edit]);
  }
  for (const { path, value, isItem } of wanted) {
    for (let depth = 1; depth < path.length; depth++)
      if (!nodeAt(edited, path.slice(0, depth))) add({ path: path.slice(0, depth), after: NEW_OBJECT });
    if (isItem && !nodeAt(edited, path)) add({ path, after: NEW_LIST });
    if (!findEqual(edited, { path, isItem }, value))
      add({ path, before: isItem ? undefined : jsonAt(edited, path), after: JSON.stringify(value), isItem });
  }
  return edits;
}

/** A value that the user has changed since stays, and so does an added object or list that they have put more into. */
export function withoutEdits(text: string, edits: Edit[]): string {
  return edits.reduceRight((edited, edit) => {
    const node = findEqual(edited, edit, JSON.parse(edit.after));
    if (!node) return edited;
    if (edit.before !== undefined) return withValue(edited, edit.path, edit.before);
    return withoutChild(edited, (!edit.isItem && node.parent) || node);
  }, text);
}

/** Shows only these values, and no earlier object, because the file may hold a key. */
export const describeEdits = (edits: Edit[], direction: "apply" | "undo"): string[] =>
  edits
    .filter(({ after }) => after !== NEW_OBJECT && after !== NEW_LIST)
    .map(({ path, before = "not set", after, isItem }) => {
      const values = [before.startsWith("{") ? "{…}" : before, after];
      const change = (direction === "apply" ? values : values.reverse()).join(" → ");
      return `  ${path.join(".")}: ${isItem ? `${direction === "apply" ? "+" : "-"} ${after}` : change}`;
    });
