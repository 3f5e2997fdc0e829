// The commands that pages can send to the background. Arguments and results are plain JSON.

import type { Continuation } from "../../connection/agent-protocol";
import type { ConnectionTestResult, ServerProblem } from "../../connection/health";
import type { BackupSource } from "../../data/automatic-backup/assemble";
import type { MemoryHit } from "../../destinations/destination";
import type { OutgoingMessage } from "../../destinations/outgoing";
import type { LogRow } from "../../log/codes";
import type { ChangeResult } from "../../memories/change";
import type { HistoryProject } from "../../recording/history";
import type { Config, EngineAddress, MemoryAddress, SettingsPatch } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import type { LeftOut } from "../../transcript/placeholders";
import type { Withdrawal } from "../../transcript/withdrawal";
import type { Consent, RelatedMemory, WithdrawalReview } from "../../withdrawal/model/withdrawal";

/** If `password` is omitted, the stored one is kept. */
export interface EngineLogin extends EngineAddress {
  password?: string;
  /** The address that this engine had before the user edited it. */
  savedUrl?: string;
}

export interface MemoryLogin extends MemoryAddress {
  key?: string;
}

export type ConnectResult =
  | { outcome: "connected" }
  /** Our receipts are for another server or user, so the user must choose whether to send history again. */
  | { outcome: "ask"; user: string }
  | { outcome: "failed"; problem: ServerProblem; detail: string };

/**
 * Commands that change the server's memories or withdraw sessions. `seen` is the hash of the memory's text as the user
 * saw it.
 */
export interface MemoryEditCommands {
  /** A failure is stored in the sync state, and not thrown. */
  refreshMemories(): Promise<void>;
  correctMemory(uri: string, seen: string, text: string): Promise<ChangeResult>;
  /** Restores an earlier text of the memory. */
  undoMemoryChange(uri: string, seen: string, text: string): Promise<ChangeResult>;
  forgetMemory(uri: string, seen: string): Promise<ChangeResult>;
  putBackMemory(uri: string): Promise<ChangeResult>;
  /** Dismisses the alert that a forgotten memory has come back. */
  keepMemory(uri: string): Promise<void>;
  reviewWithdrawal(sessionId: SessionId, kind: Withdrawal["kind"]): Promise<WithdrawalReview>;
  /** `holding` lists the memories that contain a session's secrets, from its review. */
  offerMemories(sessions: { sessionId: SessionId; holding: string[] }[]): Promise<RelatedMemory[]>;
  /** Resolves once the request is stored. */
  withdraw(kind: Withdrawal["kind"], consents: Consent[]): Promise<void>;
  /** Cancels a withdrawal that has removed nothing yet, has stopped, or belongs to another server. */
  cancelWithdrawal(sessionId: SessionId): Promise<void>;
  /** Searches the server again for what a take-back or a replacement has left. */
  checkRemoval(sessionId: SessionId): Promise<void>;
  /** Deletes the server's files that were saved before a session was taken back or replaced. */
  discardCopies(sessionId: SessionId): Promise<void>;
}

/** Commands for the backups that the companion stores. `backup` is the name of one. */
export interface BackupCommands {
  /** Looks again for the backups of other installs, and stores what it finds in the backup's status. */
  findBackups(): Promise<void>;
  /** Checks this install's backup, and writes all that it lacks. A failure is stored in the status, and not thrown. */
  updateBackup(): Promise<void>;
  listBackupFiles(backup: string): Promise<string[]>;
  readBackupFiles(backup: string, ...wanted: Parameters<BackupSource["read"]>): ReturnType<BackupSource["read"]>;
}

export interface RecallCommands {
  /** Has the companion write the session's brief to a file. `agent` is the name of the agent to start with it. */
  continueSession(sessionId: SessionId, agent: string): Promise<Continuation & { brief: string }>;
}

export interface Commands extends MemoryEditCommands, BackupCommands, RecallCommands {
  /** Retries immediately whatever is waiting for a retry. */
  wake(): Promise<void>;
  /**
   * Resolves once the request is stored. Without a session, flushes every session with pending messages. A session that
   * is not stored yet is flushed once it is.
   */
  flush(sessionId?: SessionId): Promise<void>;
  /** Treats an unfinished answer that its engine is not working on as final, and flushes it. */
  sendUnfinished(sessionId: SessionId): Promise<void>;
  /** Immediately retries a session that could not be read. */
  readAgain(sessionId: SessionId): Promise<void>;
  /** Removes alerts from “Needs you”, by their keys. */
  dismiss(keys: string[]): Promise<void>;
  saveSettings(patch: Omit<SettingsPatch, "engines">): Promise<void>;
  /** Masks a text with these patterns and the built-in rules. Rejects if a pattern is invalid. */
  tryMasking(patterns: string[], text: string): Promise<string>;
  saveEngines(engines: EngineLogin[]): Promise<void>;
  /** The addresses for which secrets are stored. */
  storedSecrets(): Promise<{ memoryKeyUrl?: string; passwords: string[] }>;
  testEngine(login: EngineLogin): Promise<ConnectionTestResult>;
  /** Redeems a pairing link, which may be surrounded by other text, and starts recording its engine. */
  pair(link: string): Promise<void>;
  testMemory(login: MemoryLogin): Promise<ConnectionTestResult>;
  connectMemory(login: MemoryLogin, history?: "all" | "from-now"): Promise<ConnectResult>;
  /** Keeps the address and the key, so that the user can connect again. */
  disconnectMemory(): Promise<void>;
  forgetMemoryKey(): Promise<void>;
  /** The projects that have unrecorded sessions. Listing them does not load any project in the engine. */
  listHistory(): Promise<HistoryProject[]>;
  /** With no directories, imports all. */
  importHistory(directories?: string[]): Promise<void>;
  cancelHistory(): Promise<void>;
  keepLocal(sessionIds: SessionId | SessionId[], keep: boolean): Promise<void>;
  /**
   * Without ids, applies to every message that is local only for being old, imported or a subagent's. An empty list
   * means: send the session although its privacy is unresolved.
   */
  choose(sessionId: SessionId, choice: "send" | "skip", messageIds?: string[]): Promise<void>;
  /** An empty name brings back the agent's title. */
  rename(sessionId: SessionId, name: string): Promise<void>;
  /** With no message id, stars the session. */
  star(sessionId: SessionId, starred: boolean, messageId?: string): Promise<void>;
  retry(sessionId: SessionId): Promise<void>;
  /** Accepts the foreign and doubled rows found so far. Those that contain our messages then count as proof. */
  accept(sessionId: SessionId): Promise<void>;
  /** Like `accept`, for every session that another writer's rows block. */
  acceptAll(): Promise<void>;
  /** Records whether the user types the prompts in this wrapper. Without `isTyped`, the user is asked again. */
  decideWrapper(name: string, isTyped?: boolean): Promise<void>;
  /** Up to 100 of the messages that a flush would send now, from `offset` on. */
  preview(sessionId: SessionId, offset: number): Promise<{ messages: OutgoingMessage[]; total: number }>;
  /** How much of each message would be masked or truncated if it were sent now. */
  leftOut(sessionId: SessionId, messageIds: string[]): Promise<[messageId: string, LeftOut][]>;
  verify(sessionId: SessionId): Promise<void>;
  verifyAll(): Promise<void>;
  cancelVerify(): Promise<void>;
  repair(sessionId: SessionId): Promise<void>;
  /** Sends again every message that the server was found to have lost. */
  repairAll(): Promise<void>;
  /** Keeps the messages that the server has lost local, instead of sending them again. */
  leaveOut(sessionId: SessionId): Promise<void>;
  /** Names the sessions that would lose text to `repairVault`. `key` identifies a vault finding. */
  previewVaultRepair(key: string): Promise<string[]>;
  repairVault(key: string): Promise<void>;
  dismissVault(key: string): Promise<void>;
  searchMemory(query: string): Promise<MemoryHit[]>;
  /** Also deletes the session's subagents. */
  deleteSession(sessionId: SessionId, onServer: boolean): Promise<void>;
  /** Resolves once the request is stored. The verdict shows the progress. */
  startDeleting(sessionIds: SessionId[], onServer: boolean): Promise<void>;
  stopDeleting(): Promise<void>;
  /** The first step of a restore: applies the backup's privacy rules. */
  beginRestore(config: Config): Promise<void>;
  /** Dismisses the notice about an interrupted restore or import. */
  dismissUnfinished(): Promise<void>;
  /** The last step of a restore: adopts the backup's install time, and its settings if wanted. */
  finishRestore(config: Config, withSettings: boolean): Promise<void>;
  /** Rebuilds the search index and the usage totals from the messages. Resolves once the request is stored. */
  rebuildIndex(): Promise<void>;
  /** Masks log rows with the current rules, which may be stricter than when the rows were written. */
  maskLogs(rows: LogRow[]): Promise<LogRow[]>;
  clearLogs(): Promise<void>;
}

export type { ChangeResult, HistoryProject };
