// Faults to put back into a copy of the source, to show that the simulation's checks can fail.
// Each is `[the promise that must break, the file under lib/, its text, what stands there instead]`.
export const PUT_BACK = {
  "an install ignores whose turn it is": [
    "safety",
    "delivery/turns.ts",
    "lease.holder && lease.holder.install !== install",
    "false",
  ],
  "an install ignores another's unanswered request": ["safety", "delivery/deliver-row.ts", "theirWait > 0", "false"],
  "an unanswered request is sent again at once": [
    "safety",
    "delivery/deliver-row.ts",
    "!landed && ownWait > 0",
    "false",
  ],
  "a commit that may still land is not waited out": [
    "safety",
    "delivery/deliver-row.ts",
    "live.some((held) => held.messageId)",
    "false",
  ],
  "a part that was masked by other rules is not known again": [
    "safety",
    "delivery/claim.ts",
    "await proofByText(full, item)",
    "[]",
  ],
  "a row that is only appended counts as proof": [
    "safety",
    "delivery/prove.ts",
    "readings.flatMap(({ memory, archives }) =>\n    archives.flatMap(",
    "readings.flatMap(({ memory, archives, live }) =>\n    [...archives, { number: 1, rows: live === 'torn' ? [] : live }].flatMap(",
  ],
  "a session's messages are queued newest first": [
    "safety",
    "store/outbox.ts",
    "batch.map((message) => message.id)",
    "batch.map((message) => message.id).reverse()",
  ],
  "what the stream missed is never read": ["safety", "recording/catch-up.ts", "if (engine) {", "if (false) {"],
  "a fork does not inherit being local": [
    "privacy",
    "store/origins.ts",
    "if (keepLocal) session.keepLocal ??= true;",
    "",
  ],
  "a rule misses a project's worktrees": [
    "privacy",
    "privacy/projects.ts",
    "place(session.directory, projectOf(session, config))",
    "place(session.directory)",
  ],
  "connecting again forgets “from now on only”": [
    "privacy",
    "service/memory-commands.ts",
    "(last?.sendFrom ?? 0);",
    "0;",
  ],
  "the status ignores a full disk": ["truth", "log/verdict.ts", "storageProblem !== undefined &&", "false &&"],
  "the status ignores a queue that is stuck": [
    "truth",
    "store/overview.ts",
    "const rows = [...oldest, ...liveliest].filter(isOurs);",
    "const rows = [];",
  ],
  "a failed audit is thrown": [
    "truth",
    "delivery/auditor.ts",
    "error instanceof RequestFailure || !(await readConfig(ctx.db)).connection",
    "false",
  ],
  "an install that died with the turn is waited for without end": [
    "progress",
    "delivery/turns.ts",
    "left(text, lease.holder.waitMs) > 0",
    "true",
  ],
  "stored times stay ahead of a clock that was set back": [
    "progress",
    "service/service.ts",
    "await rewind(db, now()).finally(wake);",
    "",
  ],
  "a database that failed to open stays closed": [
    "progress",
    "store/open.ts",
    "    openAgainWhenUsed(db);\n    throw",
    "    throw",
  ],
  "a jam of our own making is left": [
    "progress",
    "delivery/vault.ts",
    "for (const field of surplus) await vault.remove(field);",
    "",
  ],
};
