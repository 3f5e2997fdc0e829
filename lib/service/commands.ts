// What pages can ask of the background. Arguments and results are plain JSON.

import type { Consent, Offered, Review } from "../alignment/withdrawal";
import type { Probe, ServerProblem } from "../connection/health";
import type { MemoryHit } from "../destinations/destination";
import type { Outgoing } from "../destinations/outgoing";
import type { LogRow } from "../log/codes";
import type { ChangeResult } from "../memories/change";
import type { HistoryProject } from "../recording/history";
import type { Config, EngineAddress, MemoryAddress, SettingsPatch } from "../settings/settings";
import type { SessionId } from "../transcript/ids";
import type { LeftOut } from "../transcript/markers";
import type { Withdrawal } from "../transcript/records";

/** A secret that is left out keeps its stored value. */
export interface EngineLogin extends EngineAddress {
  password?: string;
}

export interface MemoryLogin extends MemoryAddress {
  key?: string;
}

export type ConnectResult =
  | { outcome: "connected" }
  /** Another server or user holds our receipts, so the user must say whether to send history again. */
  | { outcome: "ask"; user: string }
  | { outcome: "failed"; problem: ServerProblem; detail: string };

/** About what the server has learnt. `seen` is the digest of the memory's text as the user saw it. */
export interface LearningCommands {
  /** A failure is stored with our copy. */
  refreshMemories(): Promise<void>;
  correctMemory(uri: string, seen: string, text: string): Promise<ChangeResult>;
  /** Gives it back a text that it had. */
  undoMemoryChange(uri: string, seen: string, text: string): Promise<ChangeResult>;
  forgetMemory(uri: string, seen: string): Promise<ChangeResult>;
  putBackMemory(uri: string): Promise<ChangeResult>;
  /** Ends the notice that a forgotten memory is back. */
  keepMemory(uri: string): Promise<void>;
  reviewWithdrawal(sessionId: SessionId, kind: Withdrawal["kind"]): Promise<Review>;
  /** `holding` are the memories that hold a session's secrets, as its review gave them. */
  offerMemories(sessions: { sessionId: SessionId; holding: string[] }[]): Promise<Offered[]>;
  /** Resolves once the wish is stored. */
  withdraw(kind: Withdrawal["kind"], consents: Consent[]): Promise<void>;
  /** Gives up one that has removed nothing yet, has stopped, or is for another server. */
  cancelWithdrawal(sessionId: SessionId): Promise<void>;
  /** Searches the server again for what a take-back or a replacement has left. */
  checkRemoval(sessionId: SessionId): Promise<void>;
  /** Deletes what was copied from the server before a session was taken back or replaced. */
  discardCopies(sessionId: SessionId): Promise<void>;
}

export interface Commands extends LearningCommands {
  /** Tries at once whatever is waiting for a retry. */
  wake(): Promise<void>;
  /**
   * Resolves once the wish is stored. With no session, flushes all that have pending messages.
   * A session that is not yet stored is flushed once it is.
   */
  flush(sessionId?: SessionId): Promise<void>;
  /** Takes an answer that its engine is not working on as ended, and flushes it as it stands. */
  sendUnfinished(sessionId: SessionId): Promise<void>;
  /** Tries a session that could not be read at once. */
  readAgain(sessionId: SessionId): Promise<void>;
  /** Takes items off “Needs you”, by their keys. */
  dismiss(keys: string[]): Promise<void>;
  saveSettings(patch: Omit<SettingsPatch, "engines">): Promise<void>;
  /** What these patterns, and the built-in rules, make of a text. Rejects if one cannot run. */
  tryMasking(patterns: string[], text: string): Promise<string>;
  saveEngines(engines: EngineLogin[]): Promise<void>;
  /** Which secrets are stored. A form never shows them. */
  storedSecrets(): Promise<{ memoryKey: boolean; passwords: string[] }>;
  testEngine(login: EngineLogin): Promise<Probe>;
  /** Spends a pairing link, which may stand among other text, and records its engine from then on. */
  pair(link: string): Promise<void>;
  testMemory(login: MemoryLogin): Promise<Probe>;
  connectMemory(login: MemoryLogin, history?: "all" | "from-now"): Promise<ConnectResult>;
  disconnectMemory(): Promise<void>;
  /** Projects with sessions that are not recorded. Listing them loads none. */
  listHistory(): Promise<HistoryProject[]>;
  /** With no directories, imports all. */
  importHistory(directories?: string[]): Promise<void>;
  cancelHistory(): Promise<void>;
  keepLocal(sessionId: SessionId, keep: boolean): Promise<void>;
  /**
   * With no ids, applies to every local message that is merely old, imported, or a subagent's.
   * With an empty list, ends the doubt whether a rule covers the session, or whether its origin is private.
   */
  choose(sessionId: SessionId, choice: "send" | "skip", messageIds?: string[]): Promise<void>;
  /** With no message id, stars the session. */
  star(sessionId: SessionId, starred: boolean, messageId?: string): Promise<void>;
  retry(sessionId: SessionId): Promise<void>;
  /** Accepts the foreign and doubled rows found so far. Those that hold our messages then count as proof. */
  accept(sessionId: SessionId): Promise<void>;
  /** The same for every session that another writer's rows hold up. */
  acceptAll(): Promise<void>;
  /** The user's word on a wrapper: whether they type the prompts in it. With neither, they are asked again. */
  decideWrapper(name: string, isTyped?: boolean): Promise<void>;
  /** Up to 100 of the messages that a flush would send now, from `offset` on. */
  preview(sessionId: SessionId, offset: number): Promise<{ messages: Outgoing[]; total: number }>;
  /** What would be masked or cut of these messages, if they were sent now. */
  leftOut(sessionId: SessionId, messageIds: string[]): Promise<[messageId: string, LeftOut][]>;
  verify(sessionId: SessionId): Promise<void>;
  verifyAll(): Promise<void>;
  cancelVerify(): Promise<void>;
  repair(sessionId: SessionId): Promise<void>;
  /** Sends again all that the server has been found to have lost. */
  repairAll(): Promise<void>;
  /** The other answer to a loss: those messages stay local. */
  leaveOut(sessionId: SessionId): Promise<void>;
  /** Names the sessions that would lose text to `cureVault`. `key` is a finding's. */
  vaultCost(key: string): Promise<string[]>;
  cureVault(key: string): Promise<void>;
  dismissVault(key: string): Promise<void>;
  searchMemory(query: string): Promise<MemoryHit[]>;
  /** Takes its subagents too. */
  deleteSession(sessionId: SessionId, onServer: boolean): Promise<void>;
  /** The first step of a restore: takes up the backup's privacy rules. */
  beginRestore(config: Config): Promise<void>;
  /** Ends the notice of a restore or an import that was cut short. */
  dismissUnfinished(): Promise<void>;
  /** The last step of a restore: takes up the backup's time of install, and its settings if wanted. */
  finishRestore(config: Config, withSettings: boolean): Promise<void>;
  /** Makes the search index, and the sums of usage, anew from the messages. Resolves once the wish is stored. */
  rebuildIndex(): Promise<void>;
  /** By today's rules, which may be stricter than those that the rows were written under. */
  maskLogs(rows: LogRow[]): Promise<LogRow[]>;
  clearLogs(): Promise<void>;
}

export type { ChangeResult, HistoryProject };
