// Parses JSON that an agent wrote. `JSON.parse` accepts any depth, but copying, storing and masking a value recurse,
// and overflow the stack at a few thousand levels.

const MAX_DEPTH = 500;

/** The index after the end of the object or array that opens at `start`. */
export function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  for (const at of bracketsIn(text, start)) {
    depth += isOpening(text, at) ? 1 : -1;
    if (depth === 0) return at + 1;
  }
  return undefined;
}

const isOpening = (text: string, at: number): boolean => text[at] === "{" || text[at] === "[";

/** The indexes of the brackets and braces that are outside strings. */
function* bracketsIn(text: string, start: number): Generator<number> {
  let isQuoted = false;
  for (let i = start; i < text.length; i++) {
    const char = text[i];
    if (isQuoted && char === "\\") i++;
    else if (char === '"') isQuoted = !isQuoted;
    else if (!isQuoted && (char === "{" || char === "[" || char === "}" || char === "]")) yield i;
  }
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}

function withDeepPartsQuoted(json: string): string {
  let [result, copiedTo, depth] = ["", 0, 0];
  for (const at of bracketsIn(json, 0)) {
    if (isOpening(json, at)) {
      if (depth++ !== MAX_DEPTH) continue;
      result += json.slice(copiedTo, at);
      copiedTo = at;
    } else if (--depth === MAX_DEPTH) {
      result += JSON.stringify(json.slice(copiedTo, at + 1));
      copiedTo = at + 1;
    }
  }
  return result + json.slice(copiedTo);
}

/** Like `JSON.parse`, except that an object or array which is nested too deep is kept as its JSON text. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  return text.length > 2 * MAX_DEPTH && isDeeperThan(value, MAX_DEPTH) ? JSON.parse(withDeepPartsQuoted(text)) : value;
}
