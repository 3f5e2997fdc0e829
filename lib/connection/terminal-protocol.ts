// What the `keptlog` command may ask the extension. The companion carries each request, and the extension checks it.
// Every agent runs as the user and can ask too. So no request may give out a key, replace a memory server, or loosen a
// privacy rule. Only those of `agent-protocol.ts` give out a session's text.

import type { AgentRequests } from "./agent-protocol";
import type { Advice } from "./health";

export interface TerminalProblem extends Advice {
  level: "error" | "warn" | "info";
  /** The page of the extension on which to resolve it. */
  page?: string;
}

export interface TerminalStatus {
  version: string;
  /** As the pages' `data-verdict`. */
  verdict: "ok" | "warn" | "error";
  sentence: string;
  problems: TerminalProblem[];
  /** The agents that are being recorded. */
  recording: string[];
  messages: { pending: number; committed: number; local: number };
  engines: { url: string; isPaired: boolean }[];
  /** The connected memory server. `isDelivering` means that it works, and that delivery is not paused. */
  server?: { url: string; isConnecting: boolean; isDelivering: boolean };
  /** Whether agents are given memories and history. Absent until the user has chosen. */
  answersAgents?: boolean;
  /** `waiting` counts the changes that are not in the backup yet. */
  backup?: { folder: string; savedAt?: number; waiting: number; isFailing: boolean };
}

export interface ServerLogin {
  url: string;
  key: string;
  account: string;
  user: string;
}

export type ServerCheck =
  | { outcome: "found"; url: string; version: string }
  /** Keptlog is connected to this very server. */
  | { outcome: "connected"; url: string }
  /** The user must first restore or decline the backup of an earlier install, because it has their privacy rules. */
  | { outcome: "restore first"; advice: TerminalProblem }
  | { outcome: "refused"; advice: TerminalProblem };

export interface TerminalRequests extends AgentRequests {
  status(): TerminalStatus;
  /** Redeems the pairing link of an engine on this computer. */
  pair(link: string): void;
  /** Says whether `connectServer` would connect. */
  checkServer(login: ServerLogin): ServerCheck;
  /** Connects a first memory server, on this computer. What was said before is not sent. */
  connectServer(login: ServerLogin): ServerCheck;
  /** Brings the automatic backup up to date. */
  backUp(): void;
}

export type TerminalReply = { result?: unknown } | { error: string };

/** The longest request that the companion accepts. The longest real one is a recall, with its prompt. */
export const MAX_REQUEST_BYTES = 65_536;
