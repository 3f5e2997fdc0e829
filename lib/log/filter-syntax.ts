// The filter syntax that the log and search share. Parsing never fails: what cannot be used yet is left out,
// with a hint, so that half-typed input does not empty a list.

export interface Term {
  /** In its comparable form. */
  text: string;
  negated: boolean;
}

export interface Query<T> {
  terms: Term[];
  /** Whether something passes every `key:value`. */
  passes: (item: T) => boolean;
  keys: Set<string>;
  hints: string[];
}

export interface Key<T> {
  /** Undefined if the value means nothing. */
  test(value: string): ((item: T) => boolean) | undefined;
  takes: string;
}

/** The form in which text is compared. Final sigma and dotted I are the letters that lower-casing leaves apart. */
export function toComparable(text: string): string {
  const lower = text.toLowerCase();
  return /[^\0-\u02ff]/.test(lower) ? lower.replaceAll("i\u0307", "i").replaceAll("ς", "σ").normalize() : lower;
}

const TOKEN = /(-?)(?:([A-Za-z]+):(?![/\\:]))?(?:["“„]([^"“”]*)["“”]?|(\S*))/g;
const LONGEST_QUERY = 2000;

/** With `unknownAsText`, `color:red` is searched for as it stands. */
export function parseQuery<T>(input: string, known: Record<string, Key<T>>, unknownAsText = false): Query<T> {
  const terms: Term[] = [];
  const hints = input.length > LONGEST_QUERY ? [`Only the first ${LONGEST_QUERY} characters are used.`] : [];
  const wanted = new Map<string, ((item: T) => boolean)[]>();
  const unwanted: ((item: T) => boolean)[] = [];
  for (const [whole, minus, typedKey, phrase, word = ""] of input.slice(0, LONGEST_QUERY).matchAll(TOKEN)) {
    const name = typedKey?.toLowerCase();
    const value = toComparable(phrase ?? word);
    const key = name && Object.hasOwn(known, name) ? known[name] : undefined;
    if (!name) {
      // "--flag" and "->" are things that people look for.
      const literal = minus && phrase === undefined && /^[->]/.test(word);
      if (value)
        terms.push(literal ? { text: toComparable(whole), negated: false } : { text: value, negated: !!minus });
    } else if (!key) {
      const list = Object.keys(known)
        .map((other) => `${other}:`)
        .join(" ");
      hints.push(
        `“${typedKey}:” is not a key, so it is ${unknownAsText ? "taken as text" : "left out; quote it to find it"}. Keys: ${list}`,
      );
      if (unknownAsText) terms.push({ text: toComparable(whole.slice(minus?.length)), negated: !!minus });
    } else {
      const tests = value.split(",").flatMap((one) => (one && key.test(one)) || []);
      if (tests.length === 0) hints.push(`${name}: takes ${key.takes}`);
      else if (minus) unwanted.push(...tests);
      else wanted.set(name, [...(wanted.get(name) ?? []), ...tests]);
    }
  }
  const groups = [...wanted.values()];
  const passes = (item: T): boolean =>
    groups.every((tests) => tests.some((test) => test(item))) && !unwanted.some((test) => test(item));
  return { terms, passes, keys: new Set(wanted.keys()), hints };
}

export const hasTerms = (comparable: string, terms: readonly Term[]): boolean =>
  terms.every(({ text, negated }) => comparable.includes(text) !== negated);

/** A key whose value is one of a few words, or the start of one. */
export function oneOf<T, W extends string>(words: readonly W[], has: (item: T, word: W) => boolean): Key<T> {
  return {
    takes: words.join(", "),
    test(value) {
      const meant = words.filter((word) => word.startsWith(value) || value === `${word}s` || value === `${word}ing`);
      return meant.length > 0 ? (item) => meant.some((word) => has(item, word)) : undefined;
    },
  };
}

export function containing<T>(takes: string, textOf: (item: T) => string): Key<T> {
  return { takes, test: (value) => (item) => toComparable(textOf(item)).includes(value) };
}

const UNITS = new Map([
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
  ["d", 86_400_000],
  ["w", 604_800_000],
]);

/** `15m` ago, or the start of `2026-01-31` here. */
export function parseMoment(value: string, now: number): number | undefined {
  const [, amount, unit = ""] = value.match(/^(\d+(?:\.\d+)?)([smhdw])(?:ec|in|r|our|ay|eek)?s?$/) ?? [];
  const moment = amount
    ? now - Number(amount) * (UNITS.get(unit) ?? 0)
    : /^\d{4}-\d\d-\d\d$/.test(value)
      ? Date.parse(`${value}T00:00`)
      : Number.NaN;
  return Number.isNaN(moment) ? undefined : moment;
}

export function timeKeys<T>(timeOf: (item: T) => number, now: number): Record<"since" | "before", Key<T>> {
  const key = (after: boolean): Key<T> => ({
    takes: "an age such as 15m, 2h or 7d, or a date such as 2026-01-31",
    test(value) {
      const moment = parseMoment(value, now);
      return moment === undefined ? undefined : (item) => timeOf(item) >= moment === after;
    },
  });
  return { since: key(true), before: key(false) };
}

/** Finds the wanted terms in text as it was written. */
export function matcherOf(terms: readonly Term[]): RegExp | undefined {
  const forms = terms.filter((term) => !term.negated).flatMap(({ text }) => [text, text.normalize("NFD")]);
  const sources = forms
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("i", "[iİ]"));
  return sources.length > 0 ? new RegExp(sources.join("|"), "giu") : undefined;
}
