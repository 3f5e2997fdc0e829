// The memory server's key and the engines' passwords. Each is sent only to the server that it was entered for.

import { serverKey } from "./address";
import type { Config } from "./settings";

/** Stored in `storage.local`, and never in IndexedDB. */
export interface Secrets {
  memoryKey: string;
  /** The address that the key is for. If absent, it is the connected server's. */
  memoryKeyUrl?: string;
  /** By engine address. The token of a paired engine is its password. */
  passwords: Record<string, string>;
}

export const isSameAddress = (one: string, other: string | undefined): boolean =>
  other !== undefined && URL.canParse(one) && URL.canParse(other) && serverKey(one) === serverKey(other);

export const passwordFor = ({ passwords }: Secrets, url: string): string =>
  Object.entries(passwords).find(([stored]) => isSameAddress(url, stored))?.[1] ?? "";

export const memoryKeyFor = ({ memoryKey, memoryKeyUrl }: Secrets, url: string, { connection }: Config): string =>
  isSameAddress(url, memoryKeyUrl ?? connection?.url) ? memoryKey : "";

/** An empty password removes the stored one. */
export function withPassword(secrets: Secrets, url: string, password: string): Secrets {
  const others = Object.entries(secrets.passwords).filter(([stored]) => !isSameAddress(url, stored));
  return { ...secrets, passwords: Object.fromEntries(password ? [...others, [url, password]] : others) };
}
