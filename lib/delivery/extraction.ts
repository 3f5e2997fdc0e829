// Polls the server for the result of each commit's extraction. This never blocks the outbox.

import { errorMessage, isFailureOfKind } from "../connection/failure";
import type { Extraction } from "../destinations/destination";
import { NEVER } from "../jobs/loop";
import type { LogEntry } from "../log/codes";
import { readConfig, readMemoryStatus } from "../store/core/meta";
import { commitsToCheck, nextCommitCheck, noteExtraction } from "../store/delivery/commits";
import type { DeliveryContext } from "./context";
import { type Commit, describeExtraction } from "./model/commit";

const MAX_POLL_MS = 600_000;
const SECOND = 1000;

const placeOf = ({ memory, archive }: Commit): string => `archive ${archive} of ${memory.id}`;

function report(commit: Commit, extraction: Extraction): LogEntry {
  const { sessionId, messageIds, batch } = commit;
  const [about, where] = [{ sessionId, messageId: messageIds[0], details: { batch } }, placeOf(commit)];
  if (extraction.state === "failed")
    return { code: "extraction.failed", ...about, message: `Extraction failed for ${where}: ${extraction.reason}` };
  if (extraction.state === "done" && extraction.off)
    return {
      code: "extraction.off",
      ...about,
      message: `Extraction is switched off on the server, so ${where} gave no memories`,
    };
  // The server's clock may be behind ours.
  const time = extraction.state === "done" && extraction.at ? Math.max(extraction.at, commit.at + SECOND) : undefined;
  return {
    code: "extraction.done",
    ...about,
    message: `Extracted ${describeExtraction(extraction)} from ${where}`,
    time,
  };
}

/** Stores and logs the result of an extraction. */
export async function recordExtraction(ctx: DeliveryContext, commit: Commit, extraction: Extraction): Promise<void> {
  if (extraction.state === "failed") extraction.reason = (await ctx.masker()).text(extraction.reason);
  await noteExtraction(ctx.db, commit, { extraction, failedAt: extraction.state === "failed" ? ctx.now() : undefined });
  ctx.log(report(commit, extraction));
}

export async function pollExtractions(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const server = await ctx.destination(connection);
  const due = await commitsToCheck(db, ctx.now());
  // The server extracts a session's archives in order, so those after a running one need no request.
  const stillRunning = new Set<string>();
  for (const commit of due.sort((a, b) => a.archive - b.archive)) {
    let extraction: Extraction = { state: "running" };
    if (commit.destination === connection.destination && !stillRunning.has(commit.memory.id)) {
      extraction = await server.extraction(commit.memory, commit.archive).catch((error: unknown): Extraction => {
        const message = `Could not ask about the extraction of ${placeOf(commit)}: ${errorMessage(error)}`;
        if (!isFailureOfKind(error, "unreachable"))
          ctx.log({ code: "extraction.unknown", sessionId: commit.sessionId, message });
        return { state: "running" };
      });
    }
    if (extraction.state !== "running") {
      await recordExtraction(ctx, commit, extraction);
      continue;
    }
    const pause = Math.min(MAX_POLL_MS, Math.max(settings.delays.extractionMs, (ctx.now() - commit.at) / 4));
    await noteExtraction(db, commit, { extraction, checkAt: ctx.now() + pause });
    stillRunning.add(commit.memory.id);
  }
  // Commits that become due are polled together in rounds, however many a backlog creates.
  const next = (await nextCommitCheck(db)) ?? NEVER;
  return due.length > 0 ? Math.max(next, ctx.now() + settings.delays.extractionMs) : next;
}
