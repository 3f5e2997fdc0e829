// Hides secrets in text. Each rule starts at a literal or a word boundary and bounds its look-around, so time
// stays linear in the text. Ordinary code and hashes must pass: no rule goes by entropy alone.
import { digest } from "../transcript/digest";
import { withoutPrivate } from "../transcript/spans";

const MASK = "[masked]";

export interface Masker {
  /** Equal for maskers that mask alike. */
  rules: string;
  text(text: string): string;
  /** Masks every string in a JSON value, and makes it well-formed Unicode. */
  value: (value: unknown) => unknown;
}

const TOKENS = new RegExp(
  `(?<=^|[^\\w-]|\\\\[nrt])(?:${[
    /sk-(?=[\w-]{0,200}[A-Z0-9])(?!(?:[a-z]+\d?-){3})[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter, DeepSeek
    /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/, // Stripe
    /gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}|glpat-[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/, // Google
    /x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}/, // Slack
    /(?:npm|hf|gsk|r8|shpat|dop_v1|lin_api)_[A-Za-z0-9]{30,}/,
    /(?:xai|pplx|nvapi|tvly)-[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}/,
    /SG\.[\w-]{16,32}\.[\w-]{30,}/, // SendGrid
    /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Token
  ]
    .map((rule) => rule.source)
    .join("|")})`,
  "g",
);

/** A key whose end was cut off runs as far as its Base64 does. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----)){0,20000}-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n){1,8}[A-Za-z0-9+/=]{16,})+)/g;
const URL_PASSWORD = /(:\/\/[^\s:/@"'`]{0,200}:)([^\s/"'`]{1,300})(?=@[\w[])/g;
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,})/g;
const AUTHORIZATION =
  /(authorization["']?\s{0,4}[:=]\s{0,4}["']?(?:basic|token) |\bbearer (?=[\w.~+/-]{0,200}\d))([\w.~+/=-]{12,})/gi;

const SECRET_WORD =
  "(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|signing|encryption|auth|master)[_-]?key|credentials?|secret_key_base|[_-]pass|[_-]pwd)";
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|authorization|cookie)$`, "i");
/** A name that ends in a secret word, a separator, and a quoted or bare value. */
const ASSIGNMENT = new RegExp(
  `(${SECRET_WORD}|(?<=[A-Z]_)KEY)(\\\\?["']?[ \\t]{0,8}[:=][ \\t]{0,8})(\\\\?"[^"\\n]{1,500}"|'[^'\\n]{1,500}'|[^\\s"'\`=>][^\\s"'\`]*)`,
  "gi",
);

/** A whole line of an env file whose password holds spaces. */
const PHRASE_LINE = /^([A-Z0-9_]{0,60}PASS(?:WORD|PHRASE)=)(\w+(?: \w+){1,30})(?=\r?$)/gm;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it finds
const COLOURS = /\x1b\[[\d;:]{0,40}[mK]/g;

const isPlaceholder = (value: string): boolean =>
  /^(?:\$\{|\$\(|\$[A-Za-z_]+$|\{\{|<[\w-]+>?$|%\w+%$|\[masked\]|\*+$|\.{3}|(?:true|false|null|none|nil|undefined)\W*$)/i.test(
    value,
  );
/** A call, an index, a property, a literal's start, or a type such as Uint8Array. */
const isCode = (value: string): boolean =>
  /^[A-Za-z_][\w.?]*[([]|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]+)+\W*$|^[({[]|^[A-Za-z]+\d+Array\b/.test(value);
const looksRandom = (value: string): boolean => value.length >= 8 && /\d/.test(value) && /[A-Za-z]/.test(value);

interface Assignment {
  /** The end of the name. */
  word: string;
  separator: string;
  value: string;
  quoted: boolean;
  inQuery: boolean;
  /** Followed by a comma or a bracket, as in a call. */
  inList: boolean;
}

function isSecret({ word, separator, value, quoted, inQuery, inList }: Assignment): boolean {
  const shouted = word === word.toUpperCase();
  const password = /pass|pwd/i.test(word);
  if (!value || isPlaceholder(value)) return false;
  if (/^key$/i.test(word)) return shouted && value.length >= 16 && looksRandom(value) && !isCode(value);
  if (quoted) return shouted || looksRandom(value) || (password && !/\s|^password$/i.test(value));
  if (separator === "=" && (shouted || inQuery)) return !/^(?:process\.env|os\.(?:environ|getenv))/.test(value);
  if (isCode(value) || SECRET_NAME.test(value)) return false;
  if (looksRandom(value)) return true;
  if (separator === "=") return password && !inList;
  return shouted ? separator.includes(":") && !/^(?:string|str|z)$/i.test(value) : password && /\d/.test(value);
}

function maskAssignment(
  whole: string,
  word: string,
  separator: string,
  given: string,
  at: number,
  text: string,
): string {
  const quote = given.match(/^\\?["']/)?.[0] ?? "";
  const inner = quote ? given.slice(quote.length, -quote.length) : given;
  const inQuery = /[?&][\w-]*$/.test(text.slice(Math.max(0, at - 40), at));
  const rest = quote ? "" : (inner.match(inQuery ? /[&#].*/ : /[,;)}]{1,4}$/)?.[0] ?? "");
  const value = inner.slice(0, inner.length - rest.length);
  const hide = isSecret({ word, separator, value, quoted: quote !== "", inQuery, inList: /[,)]/.test(rest) });
  // The match has taken in a query's later parameters too.
  const later = inQuery
    ? rest.replace(/[^&#]+/g, (parameter) => `&${parameter}`.replace(ASSIGNMENT, maskAssignment).slice(1))
    : rest;
  return hide ? word + separator + quote + MASK + quote + later : whole.slice(0, whole.length - rest.length) + later;
}

const keepPrefix = (whole: string, prefix: string, secret: string): string =>
  isPlaceholder(secret) ? whole : prefix + MASK;

/** `literals` are secrets that we hold ourselves. */
export function createMasker(patterns: readonly string[], literals: readonly string[] = []): Masker {
  const own = patterns.map((source) => new RegExp(source, "gm"));
  // Hiding a very short password would hide every word that holds it.
  const known = literals.filter((literal) => literal.length >= 8);

  /** Colour codes can split a secret or hide its start, so text that holds one loses its colours. */
  function text(given: string): string {
    const masked = plainText(given);
    if (!masked.includes("\x1b")) return masked;
    const colourless = given.replace(COLOURS, "");
    const maskedColourless = plainText(colourless);
    return maskedColourless === masked.replace(COLOURS, "") ? masked : maskedColourless;
  }

  function plainText(given: string): string {
    let masked = withoutPrivate(given);
    for (const literal of known) masked = masked.replaceAll(literal, MASK);
    for (const pattern of own) masked = masked.replace(pattern, (match) => match && MASK);
    return masked
      .replace(PRIVATE_KEY, MASK)
      .replace(TOKENS, MASK)
      .replace(URL_PASSWORD, keepPrefix)
      .replace(WEBHOOK, keepPrefix)
      .replace(AUTHORIZATION, keepPrefix)
      .replace(PHRASE_LINE, keepPrefix)
      .replace(ASSIGNMENT, maskAssignment)
      .toWellFormed();
  }

  function value(given: unknown): unknown {
    if (typeof given === "string") return text(given);
    if (Array.isArray(given)) return given.map(value);
    if (typeof given !== "object" || given === null) return given;
    return Object.fromEntries(
      Object.entries(given).map(([key, item]) => {
        const named =
          typeof item === "string" &&
          item !== "" &&
          !isPlaceholder(item) &&
          (SECRET_NAME.test(key) || (key.endsWith("_KEY") && looksRandom(item)));
        return [text(key), named ? MASK : value(item)];
      }),
    );
  }

  return { rules: digest(JSON.stringify([patterns, known])), text, value };
}
