// The messages and advice for a memory server, or storage, that cannot be used.

import type { Advice, MemoryProblem } from "../connection/health";
import { isLoopback } from "../settings/address";

export const STORAGE_FAILS =
  "Nothing new is being kept: the browser's storage is full or failing. Free some disk space.";

const host = (url: string): string => new URL(url).host;

export function memoryAdvice({
  url,
  problem = "unreachable",
  detail,
}: {
  url: string;
  problem?: MemoryProblem;
  detail?: string;
}): Advice {
  switch (problem) {
    case "unreachable":
      return {
        sentence: `No memory server answers at ${host(url)}. Messages are kept here until it does.`,
        command: isLoopback(url) ? "openviking-server" : undefined,
      };
    case "failing":
      return {
        sentence: `The memory server at ${host(url)} is running, but fails. ${detail?.replace(/\.$/, "")}. See its own log. Messages are kept here meanwhile.`,
      };
    case "auth":
      return {
        sentence: `The memory server at ${host(url)} refuses the key. Enter a user key; the root key cannot store sessions.`,
      };
    case "permission":
      return {
        sentence: `The browser does not let Keptlog reach the memory server at ${host(url)}. Allow access to it.`,
      };
    case "wrong-server":
      return { sentence: `${host(url)} answers, but is not an OpenViking server. Correct the address.` };
    case "other-user":
      return {
        sentence: `The memory server at ${host(url)} now takes you for another user. Connect again to choose what it is sent.`,
      };
  }
}
