// Follows what the server extracts from each commit. This never holds up the queue.
import { type Commit, describeExtraction } from "../alignment/commit";
import { describe, failedAs } from "../connection/failure";
import type { Extraction } from "../destinations/destination";
import type { LogEntry } from "../log/codes";
import { NEVER } from "../loops/loop";
import { commitsToCheck, nextCommitCheck, noteExtraction } from "../store/commits";
import { readConfig, readMemoryStatus } from "../store/meta";
import type { DeliveryContext } from "./context";

const LONGEST_PAUSE_MS = 600_000;
const SECOND = 1000;

const placeOf = ({ memory, archive }: Commit): string => `archive ${archive} of ${memory.id}`;

function report(commit: Commit, extraction: Extraction): LogEntry {
  const { sessionId, messageIds, batch } = commit;
  const [about, where] = [{ sessionId, messageId: messageIds?.[0], details: { batch } }, placeOf(commit)];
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

/** Stores how an extraction ended. */
export async function recordExtraction(ctx: DeliveryContext, commit: Commit, extraction: Extraction): Promise<void> {
  if (extraction.state === "failed") extraction.reason = (await ctx.masker()).text(extraction.reason);
  await noteExtraction(ctx.db, commit, { extraction, failedAt: extraction.state === "failed" ? ctx.now() : undefined });
  ctx.log(report(commit, extraction));
}

export async function followExtraction(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const server = await ctx.destination(connection);
  const due = await commitsToCheck(db, ctx.now());
  // The server extracts a session's archives in order, so those behind a running one need no request.
  const behind = new Set<string>();
  for (const commit of due.sort((a, b) => a.archive - b.archive)) {
    let extraction: Extraction = { state: "running" };
    if (commit.destination === connection.destination && !behind.has(commit.memory.id)) {
      extraction = await server.extraction(commit.memory, commit.archive).catch((error: unknown): Extraction => {
        const message = `Could not ask about the extraction of ${placeOf(commit)}: ${describe(error)}`;
        if (!failedAs(error, "unreachable"))
          ctx.log({ code: "extraction.unknown", sessionId: commit.sessionId, message });
        return { state: "running" };
      });
    }
    if (extraction.state !== "running") {
      await recordExtraction(ctx, commit, extraction);
      continue;
    }
    const pause = Math.min(LONGEST_PAUSE_MS, Math.max(settings.delays.extractionMs, (ctx.now() - commit.at) / 4));
    await noteExtraction(db, commit, { extraction, checkAt: ctx.now() + pause });
    behind.add(commit.memory.id);
  }
  // One round at a time for all that have come due, however many commits a backlog makes.
  const next = (await nextCommitCheck(db)) ?? NEVER;
  return due.length > 0 ? Math.max(next, ctx.now() + settings.delays.extractionMs) : next;
}
