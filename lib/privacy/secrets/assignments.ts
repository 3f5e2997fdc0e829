// Finds secrets by the name that they are assigned to, in any common language or configuration format.
import { type Kind, kindOfName, STEM } from "./names";
import { type Finder, matchAt, type Span } from "./span";
import { hasLettersAndDigits, isCode, isLocation, isPlaceholder, looksLikePassword, looksRandom } from "./values";

const NAME_BEFORE = /(?<=(?:^|[^\w-])([\w-]{0,80}?))/y;
const NAME_AFTER = /[\w-]{0,80}/y;

const QUOTE = "[\"'`]";
const NEXT_LINE = String.raw`\r?\n`;
const TYPE = String.raw`(?:: ?&?[A-Za-z][\w.[\]<>]{1,30}| string|\[\d{0,4}\])`;

/** The ways in which a name can be joined to its value. The first that matches is used. */
const SEPARATORS = {
  /** `name: DB_PASSWORD`, with `value:` after it, as in Kubernetes, .NET and many APIs. */
  pair: String.raw`(?:${QUOTE})?,?[ \t]{0,8}(?:${NEXT_LINE})?[ \t]{0,40}(?:${QUOTE})?(?:[Pp]arameter)?[Vv]alue(?:${QUOTE})? ?[:=] ?|\s{1,8}--(?:value|body)[ =]`,
  /** As in `[]byte("…")`. */
  converted: String.raw` ?:?= ?[\w.:[\]]{1,40}\((?=${QUOTE})`,
  /** The default value for a variable that is not set. */
  fallback: String.raw`(?:${QUOTE}[\])])? (?:\|\||\?\?|\?:|or) (?=${QUOTE})|:-`,
  assign: String.raw`(?:${QUOTE})?\]?(?:${TYPE}(?= ?=))?[ \t]{0,40}(?::=|=>|\?=|<-|[!=]==?(?= ?["'])|=(?!=)|:(?!:)|：)[ \t]{0,40}(?:[|>]-?${NEXT_LINE}[ \t]{1,40})?`,
  element: String.raw`"?(?: [^<>\n]{0,100})?>(?:<!\[CDATA\[)?(?=[^<\n]{1,500}(?:</|\]\]>))|</key>\s{0,40}<string>`,
  argument: String.raw`${QUOTE},\s{0,40}(?=${QUOTE})|\((?=${QUOTE})`,
  prose: String.raw` (?:is|was|to):? (?:[^\n:]{1,40}: )?|(?: \d{1,2}| for [^\n:]{1,60}): `,
  space: String.raw`[ \t]{1,40}(?:[|│] {1,40})?`,
};
type SeparatorKind = keyof typeof SEPARATORS;
const SEPARATOR = new RegExp(
  Object.entries(SEPARATORS)
    .map(([name, source]) => `(?<${name}>${source})`)
    .join("|"),
  "y",
);

/** A quoted value. Its closing quote may have been cut off. */
const QUOTED = new RegExp(String.raw`([bfru@]?(${QUOTE}))((?:(?!\2)(?:\\.|[^\n])){1,4000}?)(?=\2|\r?\n|$)`, "y");
const BARE = /(?:[^\s"'`\\]|\\(?![\\nrt"']))+/y;
/** The rest of a line that contains only words. */
const PHRASE = /\w+(?: \w+){1,30}(?=\r?\n|$)/y;
const STARTS_LINE = /(?<=(?:^|\n)[ \t]{0,40}(?:- |export |[\w.]{1,80}\.)?)/y;
const ENDS_LINE = /[ \t]{0,40}(?:#|\r?\n|$)/y;
const IN_LIST = /(?<=[?&;][\w.-]{0,40})/y;

interface Assignment {
  name: string;
  kind: Kind;
  separatorKind: SeparatorKind;
  separator: string;
  value: string;
  quoted: boolean;
  /** The assignment is in a URL query or a connection string. */
  inList: boolean;
  /** The line contains only the name and the value. */
  alone: boolean;
  /** A comma or a bracket follows, as in a call. */
  inCall: boolean;
}

const TYPE_NAME = /^(?:string|str|text|number|boolean|bytes|any|unknown|object|buffer|varchar|z)$/i;

/** Whether the assignment looks like a configuration setting, as opposed to a variable in code. */
function isSetting({ name, separatorKind, separator, inList, inCall, alone, kind }: Assignment): boolean {
  const isUpperCase = name === name.toUpperCase();
  if (separatorKind === "pair" || separatorKind === "element" || separatorKind === "fallback") return true;
  if (separatorKind === "space")
    return name.startsWith("-") || (alone && kind === "password" && name === name.toLowerCase());
  if (separatorKind !== "assign") return false;
  if (separator === "=") return isUpperCase || inList || name.startsWith("-") || (kind === "password" && !inCall);
  return alone && (isUpperCase || kind === "password") && !inCall;
}

function isSecret(assignment: Assignment): boolean {
  const { name, kind, separatorKind, value, quoted, separator } = assignment;
  if (!/[\p{L}\d]/u.test(value) || /^\d{1,2}$/.test(value) || isPlaceholder(value)) return false;
  // The quote closed a string that mentions the secret, as in `log("password:", given)`, or the string is a template.
  if (quoted && /^(?: ?[,+] |[);])|\$\{/.test(value)) return false;
  if (kind === "key") return looksRandom(value, 16) && !isLocation(value) && (quoted || !isCode(value));
  if (isLocation(value) || /^(?:process\.env|os\.(?:environ|getenv))/.test(value)) return false;
  const isEnv = separator === "=" && name === name.toUpperCase();
  if (!quoted && !isEnv && isCode(value) && !(isSetting(assignment) && looksRandom(value, 12) && !/\)$/.test(value)))
    return false;
  const namesItself = /^[A-Za-z_ -]+$/.test(value) && kindOfName(value) !== undefined;
  if (!isEnv && (namesItself || TYPE_NAME.test(value))) return false;
  if (looksRandom(value, separatorKind === "space" || separatorKind === "prose" ? 12 : 8)) return true;
  if (quoted && separatorKind === "assign") {
    if (kind === "password") return /word|wd|phrase/i.test(name) ? !/^[A-Z][a-z]* .* /.test(value) : /\d/.test(value);
    return /^[^\s]{8,}$/.test(value) && (hasLettersAndDigits(value) || /secret|key/i.test(name));
  }
  if (isSetting(assignment)) return !value.startsWith("-") && (separatorKind !== "space" || quoted || /\d/.test(value));
  if (separatorKind === "converted") return false;
  if (kind === "password" && looksLikePassword(value)) return true;
  if (kind === "password" && separatorKind !== "space") return hasLettersAndDigits(value) && value.length >= 6;
  return quoted && kind === "password" && /word/i.test(name) && !/\s/.test(value);
}

function readValue(
  text: string,
  at: number,
  separatorKind: SeparatorKind,
  inList: boolean,
): { span: Span; quoted: boolean } {
  if (separatorKind === "element")
    return { span: [at, at + text.slice(at, at + 510).search(/<|\]\]>|$/)], quoted: false };
  const [, opening, , inner] = matchAt(QUOTED, text, at) ?? [];
  if (opening && inner) return { span: [at + opening.length, at + opening.length + inner.length], quoted: true };
  const bare = matchAt(BARE, text, at)?.[0] ?? "";
  const rest = bare.match(inList ? /[&#;].*/ : /&[\w.-]+=.*|;[\w ]+=.*|[,;)}\].]{1,4}$/)?.[0] ?? "";
  return { span: [at, at + bare.length - rest.length], quoted: false };
}

/** A value longer than this is judged by its start. */
const MAX_CHECKED_LENGTH = 100;

export const findAssignments: Finder = (text) => {
  const spans: Span[] = [];
  let done = 0;
  for (const { index } of text.matchAll(STEM)) {
    if (index < done) continue;
    const start = index - (matchAt(NAME_BEFORE, text, index)?.[1]?.length ?? 0);
    done = index + (matchAt(NAME_AFTER, text, index)?.[0].length ?? 0);
    const name = text.slice(start, done);
    const kind = kindOfName(name);
    const found = kind && matchAt(SEPARATOR, text, done);
    const separatorKind =
      found && (Object.keys(SEPARATORS) as SeparatorKind[]).find((key) => found.groups?.[key] !== undefined);
    if (!kind || !found || !separatorKind) continue;
    const [separator] = found;
    const inList = separator === "=" && matchAt(IN_LIST, text, start) !== null;
    // Only a limited length is read at each name, or a text full of names would take quadratic time.
    const at = done + separator.length;
    const { span, quoted } = readValue(text.slice(0, at + MAX_CHECKED_LENGTH), at, separatorKind, inList);
    const startsLine = matchAt(STARTS_LINE, text, start) !== null;
    const assignment: Assignment = {
      name,
      kind,
      separatorKind,
      separator,
      value: text.slice(...span),
      quoted,
      inList,
      alone: startsLine && matchAt(ENDS_LINE, text, span[1]) !== null,
      inCall: /[,)]/.test(text[span[1]] ?? ""),
    };
    if (!isSecret(assignment)) continue;
    const phrase = startsLine && kind === "password" && separator === "=" && matchAt(PHRASE, text, at);
    const whole: Span =
      phrase && /pass(?:word|phrase)$/i.test(name) && !name.startsWith("PG")
        ? [at, at + phrase[0].length]
        : readValue(text, at, separatorKind, inList).span;
    spans.push(whole);
    done = whole[1];
  }
  return spans;
};
