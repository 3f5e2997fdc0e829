import { MEMORY_SERVER } from "../destinations/registry";
import { AGENTS } from "../sources/agents";
import { type SessionId, toSessionId } from "../transcript/ids";

const LOOPBACK = new Set(["127.0.0.1", "localhost", "[::1]"]);
export const isLoopback = (url: string): boolean => LOOPBACK.has(new URL(url).hostname);

/** People paste the address of whichever page of a server they have open. */
function withoutOwnPath(path: string): string {
  const servers = [MEMORY_SERVER, ...AGENTS.flatMap(({ server }) => server ?? [])];
  return path.replace(new RegExp(servers.map(({ ownPaths }) => ownPaths.source).join("|")), "");
}

/** Turns an address as people type or paste it into a base URL. Throws an error that says what is wrong. */
export function parseAddress(typed: string): string {
  const text = typed
    .trim()
    .replace(/\s*:\s*/g, ":")
    .replace(/^:?(?=\d{2,5}\/?$)/, "127.0.0.1:");
  if (!text) throw new Error("Enter an address, such as 127.0.0.1:4096.");
  const withScheme = /^[a-z][a-z0-9+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  if (/\s/.test(text) || !URL.canParse(withScheme))
    throw new Error(`“${typed.trim()}” is not an address. Write it as host:port.`);
  const url = new URL(withScheme);
  if (url.protocol !== "http:" && url.protocol !== "https:")
    throw new Error("The address must start with http:// or https://.");
  if (url.username || url.password)
    throw new Error("Put the user name and password in their own fields, not in the address.");
  // A server that listens everywhere prints this address, which browsers refuse.
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  return url.origin + withoutOwnPath(url.pathname).replace(/\/+$/, "");
}

export interface PairingLink {
  /** The engine's base URL. */
  url: string;
  path: string;
  format: string;
  /** The command that prints a new link. */
  command: string;
}

/** Finds the link in whatever was pasted, which may be all that the command printed. The error never quotes it. */
export function parsePairingLink(pasted: string): PairingLink {
  for (const { format, server } of AGENTS) {
    if (!server?.pairing) continue;
    const { linkPath, command } = server.pairing;
    for (const word of pasted.split(/[\s"'<>`]+/)) {
      const found = word.match(linkPath);
      if (found?.index) return { url: parseAddress(word.slice(0, found.index)), path: found[0], format, command };
    }
  }
  const commands = AGENTS.flatMap(({ server }) => server?.pairing?.command ?? []).join("” or “");
  throw new Error(`That is not a pairing link. Run “${commands}”, and paste the whole link that it prints.`);
}

/** Equal for addresses that differ only in how they name the local machine. */
export function serverKey(address: string): string {
  const url = new URL(address);
  if (isLoopback(address)) url.hostname = "127.0.0.1";
  return url.href;
}

/** Firefox ignores a host pattern that has a port. */
export function hostPattern(address: string): string {
  const { protocol, hostname } = new URL(address);
  return `${protocol}//${hostname}/*`;
}

/** The session that a tab shows, in the engine's web UI or in our sessions page. */
export function sessionShownAt(tabUrl: string): SessionId | undefined {
  if (!URL.canParse(tabUrl)) return undefined;
  const { protocol, pathname, hash } = new URL(tabUrl);
  if (!protocol.startsWith("http")) return toSessionId(hash.match(/^#\/session\/([\w-]+)/)?.[1]);
  return toSessionId(AGENTS.map(({ server }) => server?.sessionAt(pathname)).find(Boolean));
}
