// Changes one value in the text of a JSON file, and leaves every other character as it was. jsonc-parser finds the
// place. Its own `modify` is not used, because it formats the neighbouring lines again.

import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

/** Comments are allowed. Throws an error that says where the text is wrong. */
export function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  // A space in place of a byte-order mark keeps the offsets.
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors);
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    throw new Error(`it is not valid JSON (${printParseErrorCode(first.error)} in line ${line})`);
  }
  if (root?.type !== "object") throw new Error("it does not hold a JSON object");
  return root;
}

/** Of two with one name, the last counts, as for `JSON.parse`. */
const propertyIn = (object: Node | undefined, name: string | undefined): Node | undefined =>
  object?.type === "object" ? object.children?.findLast(({ children }) => children?.[0]?.value === name) : undefined;

export const nodeAt = (text: string, path: string[]): Node | undefined =>
  path.reduce<Node | undefined>((node, name) => propertyIn(node, name)?.children?.[1], parseObject(text));

const endOf = ({ offset, length }: Node): number => offset + length;
const spliced = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

/** The value as it is written. */
export function jsonAt(text: string, path: string[]): string | undefined {
  const node = nodeAt(text, path);
  return node && text.slice(node.offset, endOf(node));
}

/** It comes last, and is indented like the one before. */
function withChild(text: string, parent: Node, child: string): string {
  const last = parent.children?.at(-1);
  if (!last) return spliced(text, parent.offset + 1, parent.offset + 1, child);
  const [space = " "] =
    text
      .slice(parent.offset, last.offset)
      .slice(-200)
      .match(/\r?\n[ \t]*$/) ?? [];
  return spliced(text, endOf(last), endOf(last), `,${space}${child}`);
}

/** The object that holds the value must exist. */
export function withValue(text: string, path: string[], json: string): string {
  const [object, old] = [nodeAt(text, path.slice(0, -1)), nodeAt(text, path)];
  if (old) return spliced(text, old.offset, endOf(old), json);
  if (object?.type !== "object") throw new Error(`its “${path.slice(0, -1).join(".")}” is not an object`);
  return withChild(text, object, `${JSON.stringify(path.at(-1))}: ${json}`);
}

/** The list must exist. */
export function withItem(text: string, path: string[], json: string): string {
  const list = nodeAt(text, path);
  if (list?.type !== "array") throw new Error(`its “${path.join(".")}” is not a list`);
  return withChild(text, list, json);
}

/** Takes a property or an item out, exactly as it was added. */
export function withoutChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(child) + step]);
  if (before) return spliced(text, endOf(before), endOf(child));
  return spliced(text, child.offset, after?.offset ?? endOf(child));
}
