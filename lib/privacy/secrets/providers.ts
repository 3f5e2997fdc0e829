// Keys that are known by their own shape.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { type Finder, type Span, tailOf } from "./span";

/**
 * These read files, or match more than the secret: a whole address, or the rest of a line. The rules in `places.ts`
 * and `assignments.ts` do their work.
 */
const LEFT_OUT = /-(?:gcp|npm|basicauth|database-connection-string|privatekey)$/;

interface Scanner {
  file?: (source: { content: string }) => void;
}

let reported: Span[] = [];

/** Secretlint's own runner is asynchronous and needs Node, and its rules use no more of it than this. */
const context = {
  sharedOptions: {},
  createTranslator: () => (): string => "",
  report: ({ range }: { range: Span }): void => void reported.push(range),
};

// The one rule that is no scanner would let a comment in a file switch masking off.
const scanners: Scanner[] = rules
  .filter(({ meta }) => meta.type === "scanner" && !LEFT_OUT.test(meta.id))
  .map((rule) => rule.create(context, {}));

const SHORTEST_KEY = 20;

const bySecretlint: Finder = (content) => {
  reported = [];
  if (content.length < SHORTEST_KEY) return reported;
  for (const scanner of scanners) scanner.file?.({ content });
  return reported;
};

/** Tools cut long lines, and secretlint knows a key only at its full length. It also lacks some providers. */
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

export const findProviderKeys: Finder = (text) => [...bySecretlint(text), ...[...text.matchAll(BY_PREFIX)].map(tailOf)];
