// Finds API keys by their provider's format.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { type Finder, lastGroupSpan, type Span } from "./span";

/**
 * These secretlint rules read files, or match more than the secret. `places.ts` and `assignments.ts` cover their cases.
 */
const EXCLUDED_RULES = /-(?:gcp|npm|basicauth|database-connection-string|privatekey)$/;

interface Scanner {
  file?: (source: { content: string }) => void;
}

let reported: Span[] = [];

/** A minimal rule context, because secretlint's own runner is asynchronous and needs Node. */
const context = {
  sharedOptions: {},
  createTranslator: () => (): string => "",
  report: ({ range }: { range: Span }): void => void reported.push(range),
};

// Only scanner rules are used. The one other rule would let a comment in a file switch masking off.
const scanners: Scanner[] = rules
  .filter(({ meta }) => meta.type === "scanner" && !EXCLUDED_RULES.test(meta.id))
  .map((rule) => rule.create(context, {}));

const MIN_KEY_LENGTH = 20;

const bySecretlint: Finder = (content) => {
  reported = [];
  if (content.length < MIN_KEY_LENGTH) return reported;
  for (const scanner of scanners) scanner.file?.({ content });
  return reported;
};

/** Tools truncate long lines, and secretlint recognises a key only at its full length. It also lacks some providers. */
const BY_PREFIX = new RegExp(
  `(?<![\\w-])(?:${[
    /sk-(?=[\w-]{0,200}[A-Z0-9])(?!(?:[a-z]+\d?-){3})[\w-]{20,}/,
    /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/,
    /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/,
    /x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}/,
    /(?:npm|hf|gsk|r8|shpat|do[opr]_v1|lin_api|sbp|sntry[su]|rubygems|pul)[_-][A-Za-z0-9]{30,}/,
    /(?:xai|pplx|nvapi|tvly)-[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|AGE-SECRET-KEY-1[A-Z0-9]{30,}/,
    /SG\.[\w-]{16,32}\.[\w-]{30,}|\d{8,10}:AA[\w-]{33}/,
    /eyJ[\w-]{8,}\.eyJ[\w-]{8,}(?:\.[\w-]+)?/,
  ]
    .map((rule) => rule.source)
    .join("|")})`,
  "g",
);

export const findProviderKeys: Finder = (text) => [
  ...bySecretlint(text),
  ...[...text.matchAll(BY_PREFIX)].map(lastGroupSpan),
];
