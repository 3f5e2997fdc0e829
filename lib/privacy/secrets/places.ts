// Finds secrets by their position in a URL, a header, a command or a file.
import { kindOfName } from "./names";
import { type Finder, lastGroupSpan, type Span } from "./span";
import { isCode, isPlaceholder, looksRandom } from "./values";

/** The last group of each pattern is the secret. Every repetition before it is bounded, which keeps the time linear. */
const PLACES = [
  // Addresses
  /:\/\/[^\s:/@"'`]{0,200}:([^\s/"'`]{1,300})(?=@[\w[])/g,
  /:\/\/(?=[\w-]{0,100}\d)([\w-]{20,100})(?=(?::[\w-]{0,20})?@\w)/g,
  /\b\w{1,40}:([^\s/"'`:@]{1,100})(?=@(?:tcp|unix)\()/g,
  /(?:jdbc:oracle:\w{3,4}:|\bsqlplus )\w{1,40}\/([^\s@"']{1,100})(?=@)/g,
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,})/g,
  /api\.telegram\.org\/bot(\d{6,12}:[\w-]{16,})/g,
  // Headers
  /authorization["']?\]?\s{0,4}[:=,]>?\s{0,4}\[?["'`]?(?:[a-z-]{3,12} )?(?=[\w.~+/=:-]{0,200}[\d=])([\w.~+/=:-]{12,})/gi,
  /\bbearer (?=[\w.~+/-]{0,200}\d)([\w.~+/=-]{12,})/gi,
  // Commands
  /\b(?:mysql|mariadb|7z|unrar)\w{0,10} (?:[^\n|;&]{0,200}? )?-p["']?([^\s"']{2,})/g,
  /\b(?:sshpass|login|mongo\w{0,8})(?: [^\n|;&]{0,200}?)? -p ?["']?([^\s"'-][^\s"']{2,})/g,
  / (?:-u|--user(?:name)?)[ =]\S{1,100} -p ?["']?(?![\d:.]+\b)([^\s"'-][^\s"']{5,})/g,
  /\b(?:sqlcmd|bcp|zip|unzip)(?: [^\n|;&]{0,200}?)? -P ?["']?([^\s"']{3,})/g,
  /\b(?:redis-cli(?: [^\n|;&]{0,200}?)? -a|ldap[a-z]{3,6}(?: [^\n|;&]{0,200}?)? -w) ["']?([^\s"']{3,})/g,
  /\b(?:curl|https?|wget) (?:(?:[^\n|;&]|\\\n){0,400}?\s)?(?:-[a-zA-Z]{0,4}u ?|-a |--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{0,100}:([^\s"']+)/g,
  /\bcurl (?:[^\n|;&]{0,400}? )?-u ["']?([\w-]{16,})(?=:(?:["'\s]|$))/g,
  /\bhtpasswd -\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}([^\s"']+)(?=\r?\n|$)/g,
  /\becho (?:-n )?["']?([^\s"']{3,200})(?=["']? ?\| ?(?:sudo -S|[^\n|]{0,100}--(?:password-stdin|with-token)))/g,
  /\becho ["']?\w{1,40}:([^\s"']{3,200})(?=["']? ?\| ?(?:sudo )?chpasswd)/g,
  /\bIDENTIFIED (?:WITH \w{1,40} )?BY ["']([^\n"']{1,200})/gi,
  // A user name and a password, as libraries take them
  /(?:auth ?= ?|(?:BasicAuth|Credentials?|\.login|[Bb]asic_?auth|getConnection)\w{0,10})\((?:["'][^\n"']{1,200}["'], ?){1,2}["']([^\n"']{4,200})/g,
  // Files: .netrc, .pgpass, and password hashes
  /\blogin \S{1,100}\s{1,20}password (\S+)/g,
  /(?<!\S)[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,60}:[\w-]{1,60}:([^\s:]{4,})(?!\S)/g,
  /(\$(?:2[aby]|apr1|[156y]|argon2id?)\$[\w$./,=+]{20,})/g,
];

const COOKIES = /(?:\bcookie["']?\s{0,4}[:=]\s{0,4}|(?:\s-b|--cookie) )["']?([\w.-]{1,100}=[^\n"'\\]+)/gi;
const COOKIE = /(?:^|; ?)([\w.-]{1,100})=([^\s;]+)/g;

function findCookies(text: string): Span[] {
  return [...text.matchAll(COOKIES)].flatMap((header) => {
    const [from] = lastGroupSpan(header);
    return [...(header[1] ?? "").matchAll(COOKIE)].flatMap((cookie): Span[] => {
      const [, name = "", value = ""] = cookie;
      const [start, end] = lastGroupSpan(cookie);
      const isSecret = looksRandom(value, 8) || (value.length >= 6 && (/sess/i.test(name) || kindOfName(name)));
      return isSecret && !isPlaceholder(value) ? [[from + start, from + end]] : [];
    });
  });
}

/** `kubectl` prints the values of a Secret in Base64, under any names. */
const SECRET_DATA = /\b(?:data|stringData)"?: ?\{?\r?\n(?:[^\n:]{1,100}: "?[A-Za-z0-9+/]{8,}={0,2}"?,?\r?(?:\n|$))+/g;
const DATA_VALUE = /: "?([A-Za-z0-9+/]{8,}={0,2})(?="?,?\r?(?:\n|$))/g;

function findSecretData(text: string): Span[] {
  if (!/\bkind"?: "?Secret\b/.test(text)) return [];
  return [...text.matchAll(SECRET_DATA)].flatMap((block) =>
    [...block[0].matchAll(DATA_VALUE)]
      .map(lastGroupSpan)
      .map(([start, end]): Span => [block.index + start, block.index + end]),
  );
}

const isLiteral = (value: string): boolean => !isPlaceholder(value) && !(isCode(value) && /^\w+\.\w+$/.test(value));

export const findByPlace: Finder = (text) => [
  ...PLACES.flatMap((place) =>
    [...text.matchAll(place)].filter((match) => isLiteral(match[1] ?? "")).map(lastGroupSpan),
  ),
  ...findCookies(text),
  ...findSecretData(text),
];

/**
 * Finds these words wherever they appear in a secret's position, which is where a memory server's vault would store
 * them.
 */
export function wordFinder(words: readonly string[]): Finder {
  const wanted = new Set(words);
  const place =
    /(?:pass(?:word|wd)|pwd|secret|token|key|key.?id|credentials?|authorization|bearer|[\W_][as]k)(?=([\\"'`\s:=]{1,40})([A-Za-z]+))/gi;
  return (text) =>
    [...(wanted.size > 0 ? text.matchAll(place) : [])].flatMap((match): Span[] => {
      const [name, separator = "", word = ""] = match;
      const start = match.index + name.length + separator.length;
      return wanted.has(word) ? [[start, start + word.length]] : [];
    });
}
