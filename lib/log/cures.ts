// What to say about a server that cannot be used, and what to do about it.

import type { Outage } from "../connection/failure";
import type { MemoryProblem } from "../connection/health";
import { isLoopback } from "../settings/address";

export interface Advice {
  sentence: string;
  /** To run in a terminal. */
  command?: string;
}

const host = (url: string): string => new URL(url).host;

export function engineAdvice(url: string, problem: Outage): Advice {
  switch (problem) {
    case "unreachable":
      return isLoopback(url)
        ? {
            sentence: `Nothing is being recorded: no engine answers at ${host(url)}. Start OpenCode with a port.`,
            command: `opencode --port ${new URL(url).port || 80}`,
          }
        : {
            sentence: `Nothing is being recorded: no engine answers at ${host(url)}. Check the address, and that it is running.`,
          };
    case "auth":
      return {
        sentence: `The engine at ${host(url)} refuses the user name or password. Enter the one in its OPENCODE_SERVER_PASSWORD.`,
      };
    case "permission":
      return { sentence: `The browser does not let Keptlog reach the engine at ${host(url)}. Allow access to it.` };
    case "wrong-server":
      return { sentence: `${host(url)} answers, but is not an OpenCode server. Correct the address.` };
  }
}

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
