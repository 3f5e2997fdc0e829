// Computes the official plugin's name for a repository with a remote, so that the plugin's recall finds what we
// deliver.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

const MAX_LENGTH = 100;
const HASH_LENGTH = 12;

/**
 * The host and path in lower case, without credentials, a port or `.git`. Undefined unless it is a remote's address.
 */
function hostAndPath(address: string): string | undefined {
  const url = /^[a-z][\w+.-]*:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  const [, host, path] = url
    ? [address, url.hostname, url.pathname]
    : (address.match(/^(?:[^@/]*@)?([^:/]+)[:/](.+)$/) ?? []);
  return path && `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/gi, "")}`.toLowerCase();
}

export function peerFromInput(typed: string): string {
  const given = hostAndPath(typed.trim()) ?? typed.trim();
  // The server allows one @, and reserves `ext-` and `__self`.
  const [first = "", ...rest] = given
    .replace(/[^\w.@]+/g, "-")
    .replace(/^[-.]+|[-.]+$/g, "")
    .split("@");
  const name = (rest.length > 0 ? `${first}@${rest.join("-")}` : first)
    .replace(/^ext-/, "x-ext-")
    .replace(/^__self$/, "self");
  if (name.length <= MAX_LENGTH) return name;
  const hash = bytesToHex(sha256(utf8ToBytes(given))).slice(0, HASH_LENGTH);
  return `${name.slice(0, MAX_LENGTH - HASH_LENGTH - 1).replace(/[-.]+$/, "")}-${hash}`;
}
