// Masks secrets in text. Every rule sees the original text and returns spans, so no rule can affect another. No rule
// relies on randomness alone, because ordinary code and hashes must not be masked.

import { errorMessage } from "../connection/failure";
import { hash64 } from "../transcript/hash";
import { MASK, withoutColours } from "../transcript/placeholders";
import { withoutPrivate } from "../transcript/tagged-spans";
import { findAssignments } from "./secrets/assignments";
import { isSecretField, kindOfName } from "./secrets/names";
import { findNearby } from "./secrets/nearby";
import { patternFinder } from "./secrets/patterns";
import { findByPlace, wordFinder } from "./secrets/places";
import { findPrivateKeys } from "./secrets/private-keys";
import { findProviderKeys } from "./secrets/providers";
import { type Finder, mergeSpans, type Span } from "./secrets/span";
import { throughWrappings } from "./secrets/unwrap";
import { isLocation, looksRandom } from "./secrets/values";

export interface Masker {
  /** A hash that is equal for maskers with the same rules. */
  rules: string;
  /**
   * Some rule may match only once it sees the end of a span, however far away, so text must not be cut before masking.
   */
  needsWhole: boolean;
  text(text: string): string;
  /** The substrings that `text` would mask as secrets. */
  secretsIn(text: string): string[];
  /** The substrings that the user's own patterns match. */
  matchesIn(text: string): string[];
  /** Masks every string in a JSON value, and makes it well-formed Unicode. */
  value: (value: unknown) => unknown;
}

const RULES = [findProviderKeys, findPrivateKeys, findByPlace, findAssignments, findNearby];
const findSecrets = throughWrappings((text) => RULES.flatMap((find) => find(text)));

/** Masking a very short password would mask every word that contains it. */
const MIN_LITERAL_LENGTH = 8;

function literalFinder(literal: string): Finder {
  return (text) => {
    const spans: Span[] = [];
    for (let at = text.indexOf(literal); at >= 0; at = text.indexOf(literal, at + literal.length))
      spans.push([at, at + literal.length]);
    return spans;
  };
}

/** Why a pattern is invalid. Undefined if it is valid. */
export function patternProblem(pattern: string): string | undefined {
  try {
    patternFinder(pattern);
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}

function hide(text: string, spans: Span[]): string {
  let masked = "";
  let from = 0;
  for (const [start, end] of mergeSpans(spans)) {
    masked += text.slice(from, start) + MASK;
    from = end;
  }
  return masked + text.slice(from);
}

function isHiddenWhole(name: string, value: string): boolean {
  if (value === "" || /^\$(?:[A-Z_]+|\{\w+\})$/.test(value)) return false;
  const kind = kindOfName(name);
  return isSecretField(name) || (!!kind && !isLocation(value) && looksRandom(value, kind === "key" ? 16 : 8));
}

/**
 * `literals` are secrets that Keptlog itself stores. `words` are masked only where a secret would appear. An invalid
 * pattern is ignored, so code that sends text must check `patternProblem` first.
 */
export function createMasker(
  patterns: readonly string[],
  literals: readonly string[] = [],
  words: readonly string[] = [],
): Masker {
  const known = literals.filter((literal) => literal.length >= MIN_LITERAL_LENGTH);
  const ownFinders = patterns.filter((pattern) => !patternProblem(pattern)).map(patternFinder);
  const finders = [findSecrets, wordFinder(words), ...known.map(literalFinder), ...ownFinders];

  /** Colour codes can split a secret or hide its start, so they are removed from any text that contains one. */
  function text(given: string): string {
    const shown = withoutPrivate(given);
    const plain = withoutPrivate(withoutColours(shown));
    const spans = finders.flatMap((find) => find(plain));
    return (spans.length > 0 || plain !== withoutColours(shown) ? hide(plain, spans) : shown).toWellFormed();
  }

  function foundIn(given: string, by: Finder[]): string[] {
    const plain = withoutColours(given);
    return mergeSpans(by.flatMap((find) => find(plain))).map(([start, end]) => plain.slice(start, end));
  }

  function value(given: unknown): unknown {
    if (typeof given === "string") return text(given);
    if (Array.isArray(given)) return given.map(value);
    if (typeof given !== "object" || given === null) return given;
    // As in `{name: "DB_PASSWORD", value: "…"}`.
    const label = "name" in given && typeof given.name === "string" ? given.name : "";
    return Object.fromEntries(
      Object.entries(given).map(([key, item]) => {
        const name = key === "value" ? label : key;
        if (isSecretField(name) && typeof item === "object") return [text(key), hideStrings(item)];
        return [text(key), typeof item === "string" && isHiddenWhole(name, item) ? MASK : value(item)];
      }),
    );
  }

  function hideStrings(given: unknown): unknown {
    if (Array.isArray(given)) return given.map(hideStrings);
    return typeof given === "string" && given !== "" ? MASK : value(given);
  }

  return {
    rules: hash64(JSON.stringify([patterns, known, words])),
    needsWhole: patterns.length > 0,
    text,
    secretsIn: (given) => foundIn(given, finders),
    matchesIn: (given) => foundIn(given, ownFinders),
    value,
  };
}
