// What a name says about its value.

/** A `password` can be any word. A `token` is made by a program. A `key` is more often no secret at all. */
export type Kind = "password" | "token" | "key";

/** Every name that `kindOfName` knows holds one of these. */
export const STEM =
  /pass|pwd|psk|[_-]pw\b|secret|token|key|cred|auth|cookie|salt|pepper|sig|sess|sid\b|jwt|login|[_-]pat\b/gi;

const PASSWORD = /pass(?:word|wd|phrase|code)s?\d*$|^(?:db|require|store|key)?pass$|^(?:pwd|pw|psk)$/;
const TOKEN = /(?:secret|token|apikey|accesskey|secretkey|privatekey|authkey|credential)\d*$|^(?:creds|jwt|pat)$/;
const KEY =
  /^(?:(?:app|ssh|license|master)?keys?|o?auth|secrets|tokens|credentials|login|cookie|salt|pepper|sig|signature|sid|\w{0,8}sess(?:ion)?id)$/;
/** Before `key`, these make it a secret one. */
const SECRET_KEY = /^(?:api|access|secret|private|signing|encryption|auth|master|account|shared|subscription|license)$/;
const OPEN_KEY =
  /^(?:public|pub|publishable|site|cache|sort|primary|foreign|partition|idempotency|object|storage|routing)$/;

/** After the secret word, these make the name one of something about the secret. */
const ABOUT = new Set(
  `name names file filename path dir url uri endpoint host type kind len length size count limit min max id ids index
  header field label prompt hint text title message msg error policy ttl expiry expires expiration timeout lifetime
  enabled required env var prefix suffix regex regexp re pattern provider method mode algorithm alg version arn ref
  format scheme class style input reset selector location store source user username email domain fingerprint at
  start end char chars`.split(/\s+/),
);

const wordsOf = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());

function kindOfWord(word: string, before = ""): Kind | undefined {
  if (PASSWORD.test(word)) return "password";
  if (TOKEN.test(word) || (word === "key" && SECRET_KEY.test(before))) return "token";
  return KEY.test(word) && !OPEN_KEY.test(before) ? "key" : undefined;
}

/** The secret word may stand anywhere in the name, as in `STRIPE_SECRET_PROD`. */
export function kindOfName(name: string): Kind | undefined {
  // The shell's own variable for the working folder.
  if (name === "PWD") return "key";
  const words = wordsOf(name);
  const from = words.findLastIndex((word) => ABOUT.has(word)) + 1;
  const kinds = words.slice(from).map((word, i) => kindOfWord(word, words[from + i - 1]));
  return (["password", "token", "key"] as const).find((kind) => kinds.includes(kind));
}

/**
 * The names of fields whose whole value is hidden, whatever it is. They include all that OpenViking's vault takes from a
 * tool's input, since one value under two of them jams it.
 */
export function isSecretField(name: string): boolean {
  const words = wordsOf(name);
  return (
    /(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|secret|private|signing)key|accesskeyid|credentials?|authorization|cookie)$/.test(
      words.join(""),
    ) || /^[as]k$/.test(words.at(-1) ?? "")
  );
}
