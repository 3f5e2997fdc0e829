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

/** The object that holds the value must exist. A new property comes last, and is indented like the one before. */
export function withValue(text: string, path: string[], json: string): string {
  const [object, old] = [nodeAt(text, path.slice(0, -1)), nodeAt(text, path)];
  if (old) return spliced(text, old.offset, endOf(old), json);
  if (object?.type !== "object") throw new Error(`its “${path.slice(0, -1).join(".")}” is not an object`);
  const [property, last] = [`${JSON.stringify(path.at(-1))}: ${json}`, object.children?.at(-1)];
  if (!last) return spliced(text, object.offset + 1, object.offset + 1, property);
  const [space = " "] = text.slice(object.offset, last.offset).match(/\r?\n[ \t]*$/) ?? [];
  return spliced(text, endOf(last), endOf(last), `,${space}${property}`);
}

/** Takes out exactly what `withValue` has added. */
export function withoutValue(text: string, path: string[]): string {
  const property = nodeAt(text, path)?.parent;
  const siblings = property?.parent?.children ?? [];
  if (!property) return text;
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(property) + step]);
  if (before) return spliced(text, endOf(before), endOf(property));
  return spliced(text, property.offset, after?.offset ?? endOf(property));
}
