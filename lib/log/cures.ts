// What to say about a memory server that cannot be used, and what to do about it.

import type { Advice, MemoryProblem } from "../connection/health";
import { isLoopback } from "../settings/address";

const host = (url: string): string => new URL(url).host;

export function memoryAdvice(url: string, problem: MemoryProblem): Advice {
  switch (problem) {
    case "unreachable":
      return {
        sentence: `No memory server answers at ${host(url)}. Messages are kept here until it does.`,
        command: isLoopback(url) ? "openviking-server" : undefined,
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
