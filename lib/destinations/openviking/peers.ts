// The official plugin's name for a repository with a remote, so that its recall finds what we deliver.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

const LONGEST = 100;
const HASH_LENGTH = 12;

/** Its host and path in lower case, without a login, a port or `.git`. Undefined unless it is a remote's address. */
function hostAndPath(address: string): string | undefined {
  const url = /^[a-z][\w+.-]*:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  const [, host, path] = url
    ? [address, url.hostname, url.pathname]
    : (address.match(/^(?:[^@/]*@)?([^:/]+)[:/](.+)$/) ?? []);
  return path && `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/gi, "")}`.toLowerCase();
}

export function peerOfTyped(typed: string): string {
  const given = hostAndPath(typed.trim()) ?? typed.trim();
  // The server takes one @, and keeps `ext-` and `__self` for itself.
  const [first = "", ...rest] = given
    .replace(/[^\w.@]+/g, "-")
    .replace(/^[-.]+|[-.]+$/g, "")
    .split("@");
  const name = (rest.length > 0 ? `${first}@${rest.join("-")}` : first)
    .replace(/^ext-/, "x-ext-")
    .replace(/^__self$/, "self");
  if (name.length <= LONGEST) return name;
  const hash = bytesToHex(sha256(utf8ToBytes(given))).slice(0, HASH_LENGTH);
  return `${name.slice(0, LONGEST - HASH_LENGTH - 1).replace(/[-.]+$/, "")}-${hash}`;
}
