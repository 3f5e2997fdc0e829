// The git commits that a message made, as far as its commands and their output show them.

import { type Block, callsIn, type ToolCall } from "./blocks";
import { commandsOf } from "./shell-commands";

export interface GitCommit {
  /** As git printed it, which is usually abbreviated. */
  hash: string;
  subject: string;
  branch?: string;
  call: ToolCall;
}

/** Options such as `-C folder` may come before the subcommand. */
const COMMITS =
  /\bgit(?:\s+-[Cc]\s+(?:"[^"\n]*"|'[^'\n]*'|\S+)|\s+--[\w=./-]+)*\s+(?:commit|cherry-pick|revert)(?![\w-])/;
/** What git prints for a new commit, such as `[main (root-commit) 1a2b3c4] Subject`. The brackets are translated. */
const SUMMARY = /^\[(detached HEAD|[^\s\]]+)(?: [^\]\n]{1,40}?)? ([\da-f]{7,64})\] (.*)/gm;
/** A line of `git log --oneline`. Agents often commit with `-q`, and then print the log. */
const LOG_LINE = /^(?:\* )?([\da-f]{7,64}) (?:\((?:HEAD|tag: )[^)\n]*\) )?(.+)/gm;
const NOTHING_COMMITTED = /^(?:nothing (?:added )?to commit|no changes added to commit)/m;

/** A call that failed can still have committed, as when a later `git push` is refused. */
function commitsOf(call: ToolCall): GitCommit[] {
  const { kind, title: command, output, outcome } = call;
  if (kind !== "shell" || !COMMITS.test(command)) return [];
  const summaries = Array.from(output.matchAll(SUMMARY), ([, branch, hash = "", subject = ""]) => ({
    hash,
    subject: subject.trim(),
    branch: branch === "detached HEAD" ? undefined : branch,
    call,
  }));
  if (summaries.length > 0 || outcome !== "ok" || NOTHING_COMMITTED.test(output)) return summaries;
  const logged = Array.from(output.matchAll(LOG_LINE), ([, hash = "", subject = ""]) => ({
    hash,
    subject: subject.trim(),
    call,
  }));
  // The commit's own message is in the command, in quotes or on a line of its own.
  const messages = new Set(
    [...commandsOf(call, "").flatMap(({ words }) => words), command].flatMap((text) => text.split("\n")),
  );
  // An older commit may have had the same message.
  return logged.filter(({ subject }) => messages.delete(subject));
}

export const commitsIn = (blocks: readonly Block[]): GitCommit[] => callsIn(blocks).flatMap(commitsOf);

/** Either hash may be abbreviated. */
export const isSameCommit = (a: string, b: string): boolean => a.startsWith(b) || b.startsWith(a);
