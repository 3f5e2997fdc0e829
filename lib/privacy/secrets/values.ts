// Classifies a value by its own form.

/** Whether the value only stands in for a secret, such as `$TOKEN` or `<your key>`. */
export const isPlaceholder = (value: string): boolean =>
  /^(?:\$\{|\$\(|#\{|\$(?:env:)?[A-Za-z_]+$|\$[A-Z_\d]+$|\{\{|\{\w*\}$|<[^<>]*>?$|<\/|<masked>|%\(?\w+[%)]s?$|%[sdv]$|\[(?:masked|redacted|hidden|filtered)\]|[*x•.?…]+$|\.{3}|(?:true|false|null|none|nil|undefined|yes|no|required|optional)\W*$|your[_ -]|!(?:ref|sub|vault)\b)/i.test(
    value,
  );

/** Whether the value is code: a call, an index, a property, the start of a literal, or a type such as Uint8Array. */
export const isCode = (value: string): boolean =>
  /^[A-Za-z_$][\w.?$]*(?:[([<]|::|->)|^[A-Za-z_$][\w$]*(?:[?!]?\.#?[A-Za-z_$]+\d{0,3})+\W*$|^[({[]|^\/(?![\w/+]+=*$)|^[!&*@:.-]+[A-Za-z_]+\b|^[A-Za-z]+\d+Array\b/.test(
    value,
  );

export const isLocation = (value: string): boolean =>
  /^(?:[a-z][a-z0-9+]{1,15}:\/\/|~?\/[\w.-]+\/[\w.-]|\.{1,2}\/|[A-Z]:\\|arn:)/.test(value) && !/[+=]$/.test(value);

export const hasLettersAndDigits = (value: string): boolean => /\d/.test(value) && /[A-Za-z]/.test(value);

/** Names are made of words, so they have long runs of letters. A generated value has short ones. */
export function looksRandom(value: string, shortest: number): boolean {
  if (value.length < shortest || /\s/.test(value) || !/[A-Za-z]/.test(value)) return false;
  const hasDigits = /\d/.test(value);
  if (/^[\da-f-]{16,}$/i.test(value)) return hasDigits;
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  if (/^(?:[a-z\d]{16,}|[A-Z\d]{16,})$/.test(value)) return runs.length >= 4;
  const words = runs.filter((run) => /^(?:[A-Z]?[a-z]{3,}|[A-Z]{4,})$/.test(run) && /[aeiouy]/i.test(run));
  return runs.length >= 4 && words.join("").length < (hasDigits ? 0.75 : 0.55) * runs.join("").length;
}

/**
 * A word followed by a number and perhaps symbols, as people invent passwords. Algorithm and version names are
 * excluded.
 */
export const looksLikePassword = (value: string): boolean =>
  /^[A-Za-z][A-Za-z\d@$]{3,24}[_!@#$%&*-]?\d{3,8}[!@#$%&*?]{0,3}[A-Za-z]?$/.test(value) &&
  /[a-z]/.test(value) &&
  !/(?:sha|aes|rsa|iso|rfc|windows|secp|prime)-?\d+[a-z]?$/i.test(value);
