// The filter syntax that the log and search share. Parsing never fails: an unusable piece is ignored with a hint, so
// that half-typed input does not empty a list.

export interface Term {
  /** Normalised by `toComparable`. */
  text: string;
  /** In its original case. */
  typed: string;
  negated: boolean;
  quoted: boolean;
}

export interface Query<T> {
  terms: Term[];
  /**
   * The text apart from the keys, if it may be meant literally, like `rm -rf`. Normalised by `toComparable`. An item that
   * contains it matches, whatever `terms` exclude.
   */
  literal: string | undefined;
  /** Whether an item satisfies every `key:value`. */
  passes: (item: T) => boolean;
  keys: Set<string>;
  hints: string[];
}

export interface FilterKey<T> {
  /** Returns the test for a value, or undefined if the value is invalid. */
  test(value: string): ((item: T) => boolean) | undefined;
  takes: string;
  /** The values to suggest while the user types. */
  values?(): { value: string; label?: string; note?: string }[];
  /** The key's values are free text, so a comma inside quotes does not separate them. */
  isText?: true;
  /** If the key is given twice, both values must match. For other keys, either may. */
  narrows?: true;
  /** A hint that explains why a valid value matches nothing. */
  whyNoMatch?(value: string): string | undefined;
}

/** Normalises text for case-insensitive comparison. Final sigma and dotted I need more than lower-casing. */
export function toComparable(text: string): string {
  const lower = text.toLowerCase();
  return /[^\0-\u02ff]/.test(lower) ? lower.replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize() : lower;
}

export const QUOTES = /["“”„]/;
const QUOTED = '["“„]([^"“”]*)["“”]?';
const ITEM = `(?:${QUOTED}|[^\\s,]*)`;
const TOKEN = new RegExp(`(?<minus>-?)(?:(?<key>[A-Za-z]+):(?!//|:)(?<list>${ITEM}(?:,${ITEM})*)|${QUOTED}|\\S*)`, "g");
const MAX_QUERY_LENGTH = 2000;

interface Span {
  from: number;
  to: number;
}

/** A word or a phrase, or a key with its list of values. */
interface Token extends Span {
  negated: boolean;
  key?: string;
  items: (Span & { text: string; quoted: boolean })[];
}

export function tokensIn(input: string): Token[] {
  return [...input.slice(0, MAX_QUERY_LENGTH).matchAll(TOKEN)].map(({ 0: whole, index: from, groups = {} }) => {
    const { minus = "", key, list } = groups;
    const pieces =
      list === undefined
        ? [whole.slice(minus.length)]
        : [...`,${list}`.matchAll(new RegExp(`,(${ITEM})`, "g"))].map(([, item = ""]) => item);
    let at = from + whole.length - (list ?? pieces.join()).length;
    const items = pieces.map((piece) => {
      const phrase = piece.match(new RegExp(`^${QUOTED}`))?.[1];
      const item = { from: at, to: at + piece.length, text: phrase ?? piece, quoted: phrase !== undefined };
      at = item.to + 1;
      return item;
    });
    return { from, to: from + whole.length, negated: minus !== "", key, items };
  });
}

/** Removes a key's values from a filter, so that others can be set. Negated ones are kept. */
export const withoutKey = (input: string, name: string): string =>
  tokensIn(input)
    .filter(({ key, negated, from, to }) => to > from && (negated || key?.toLowerCase() !== name))
    .map(({ from, to }) => input.slice(from, to))
    .join(" ");

/** The key name that `typed` could be a typo of, with one or two letters wrong. */
function closestName(typed: string, names: string[]): string | undefined {
  const lacking = (word: string, other: string): number => [...word].filter((letter) => !other.includes(letter)).length;
  return names.find((name) => name[0] === typed[0] && lacking(name, typed) + lacking(typed, name) <= 2);
}

function whyNoKey(typed: string, names: string[]): string {
  const meant = closestName(typed.toLowerCase(), names);
  const help = meant ? `Did you mean ${meant}:?` : `Keys: ${names.map((name) => `${name}:`).join(" ")}`;
  return `“${typed}:” is not a key, so it is taken as text. ${help}`;
}

type Test<T> = (item: T) => boolean;

function testsFor<T>(name: string, key: FilterKey<T>, { items }: Token, hints: string[]): Test<T>[] {
  const values = items.flatMap(({ text }) => (key.isText ? text : text.split(","))).filter(Boolean);
  if (values.length === 0) hints.push(`${name}: takes ${key.takes}`);
  return values.flatMap((value) => {
    const test = key.test(toComparable(value));
    const hint = test ? key.whyNoMatch?.(toComparable(value)) : `${name}: takes ${key.takes}. “${value}” is left out.`;
    if (hint) hints.push(hint);
    return test ?? [];
  });
}

/** An unknown key such as `TypeError:` is searched for as text, because code and logs are full of colons. */
export function parseQuery<T>(input: string, known: Record<string, FilterKey<T>>): Query<T> {
  const terms: Term[] = [];
  const hints = input.length > MAX_QUERY_LENGTH ? [`Only the first ${MAX_QUERY_LENGTH} characters are used.`] : [];
  const keys = new Set<string>();
  /** One test of each group must pass. */
  const groups = new Map<string | Token, Test<T>[]>();
  const unwanted: Test<T>[] = [];
  const tokens = tokensIn(input);
  const addTerm = (typed: string, negated: boolean, quoted = false): void =>
    void terms.push({ text: toComparable(typed), typed, negated, quoted });
  for (const token of tokens) {
    const {
      from,
      to,
      negated,
      items: [first],
    } = token;
    const name = token.key?.toLowerCase();
    const key = name && Object.hasOwn(known, name) ? known[name] : undefined;
    if (!name) {
      // People search for "--flag" and "->", so those are not negations.
      const isLiteral = negated && !first?.quoted && /^[->]/.test(first?.text ?? "");
      if (isLiteral) addTerm(input.slice(from, to), false);
      else if (first?.text) addTerm(first.text, negated, first.quoted);
    } else if (!key) {
      // A Windows path such as C:\Users is not a key.
      const isPath = /[/\\]/.test(input.charAt(first?.from ?? to));
      if (!isPath) hints.push(whyNoKey(token.key ?? "", Object.keys(known)));
      addTerm(input.slice(from + Number(negated), to), negated);
    } else {
      const [tests, group] = [testsFor(name, key, token, hints), key.narrows ? token : name];
      if (negated) unwanted.push(...tests);
      else if (tests.length > 0) {
        groups.set(group, [...(groups.get(group) ?? []), ...tests]);
        keys.add(name);
      }
    }
  }
  const wanted = [...groups.values()];
  const passes = (item: T): boolean =>
    wanted.every((tests) => tests.some((test) => test(item))) && !unwanted.some((test) => test(item));
  const withoutKeys = tokens
    .filter(({ key = "" }) => Object.hasOwn(known, key.toLowerCase()))
    .reduceRight((rest, { from, to }) => rest.slice(0, from) + rest.slice(to), input.slice(0, tokens.at(-1)?.to));
  const literal = terms.length > 1 || terms[0]?.negated ? toComparable(withoutKeys.trim()) : undefined;
  return { terms, literal, passes, keys, hints };
}

export type Words = Pick<Query<unknown>, "terms" | "literal">;

export const hasLiteral = (comparable: string, { literal }: Words): boolean =>
  literal !== undefined && comparable.includes(literal);

export const hasWords = (comparable: string, words: Words): boolean =>
  hasLiteral(comparable, words) || words.terms.every(({ text, negated }) => comparable.includes(text) !== negated);

/** A regular expression that finds any of the texts in any case. `toSource` gives the pattern of one text. */
export function matcherOfTexts(texts: readonly string[], toSource = patternInAnyCase): RegExp | undefined {
  const forms = new Set(texts.flatMap((text) => [text, text.normalize("NFD")]));
  const sources = [...forms].sort((a, b) => b.length - a.length).map((form) => toSource(form));
  return sources.length > 0 ? new RegExp(sources.join("|"), "giu") : undefined;
}

export const escapedForRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

export const patternInAnyCase = (text: string): string => escapedForRegExp(text).replaceAll("i", "[iİ]");

/** A regular expression that finds the wanted terms in the original text, for highlighting. */
export const matcherOf = ({ terms, literal }: Words): RegExp | undefined =>
  matcherOfTexts([...terms.flatMap(({ text, negated }) => (negated ? [] : text)), ...(literal ? [literal] : [])]);
