// Corrects and forgets memories, and undoes either. Each action reads the memory first, so that nothing the user has
// not seen is lost, and reads it again afterwards. The local copy is updated from every read.

import { RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Memories, MemoryBody } from "../destinations/memories";
import { MEMORY_SERVER } from "../destinations/registry";
import type { LogCode } from "../log/codes";
import type { Connection } from "../settings/settings";
import { amendMemory, getMemory } from "../store/memories/memories";
import { hash64 } from "../transcript/hash";
import { MASK, matchesWithOmissions } from "../transcript/placeholders";
import { privateTextIn } from "../transcript/tagged-spans";
import type { FetchedMemory } from "./model/history";
import { type Memory, titleOfMemory } from "./model/memory";
import { MEMORY_LOCK, recordFetchedMemories } from "./refresh";

/**
 * "changed" means that the memory differed from what the user saw, so nothing was done. The local copy is now up to
 * date.
 */
export type ChangeResult = "done" | "changed";

const MAX_TEXT_LENGTH = 1_000_000;

interface LockedMemory {
  memories: Memories;
  stored: Memory;
  /** Fetches the memory and updates the local copy. `by` decides from the body whether the user made the change. */
  fetch(by?: (body: MemoryBody) => FetchedMemory["by"]): Promise<MemoryBody | undefined>;
  log(code: LogCode, done: string, text: string): void;
}

function withMemory<T>(
  ctx: DeliveryContext,
  connection: Connection,
  uri: string,
  work: (opened: LockedMemory) => Promise<T>,
): Promise<T> {
  const { destination } = connection;
  return ctx.lock(MEMORY_LOCK, async () => {
    const [{ memories }, stored] = await Promise.all([
      ctx.destination(connection),
      getMemory(ctx.db, destination, uri),
    ]);
    if (!stored) throw new Error("Keptlog has no copy of that memory.");
    let known = stored;
    return work({
      memories,
      stored,
      async fetch(by) {
        const body = await memories.read(uri);
        const isSame = known.listedAt !== undefined && body?.text === known.text;
        const { changedAt, stamp } = isSame ? known : { changedAt: ctx.now(), stamp: undefined };
        await recordFetchedMemories(ctx, [{ destination, uri, body, changedAt, stamp, by: body && by?.(body) }]);
        known = (await getMemory(ctx.db, destination, uri)) ?? known;
        return body;
      },
      log: (code, done, text) =>
        ctx.log({ code, message: `${done}, as you asked: ${titleOfMemory({ uri, text })}`, details: { uri } }),
    });
  });
}

/** Compares loosely, because the server replaces any value that is in its vault with a placeholder. */
const hasText = (body: MemoryBody | undefined, text: string): boolean =>
  !!body && (body.text === text || matchesWithOmissions(body.text.replace(MEMORY_SERVER.placeholder, MASK), text));

const changeNotShownError = (): RequestFailure =>
  new RequestFailure(
    "failed",
    "The memory server took the change, but does not show it. Check its log, and try again.",
  );

/** Throws if `text` adds a secret or private text. Whatever the server already has in `before` is allowed. */
async function refuseSecrets(ctx: DeliveryContext, text: string, before: string): Promise<void> {
  const masker = await ctx.masker();
  const isNew = (hidden: string): boolean => !before.includes(hidden);
  if (
    masker
      .secretsIn(text.replace(MEMORY_SERVER.placeholder, MASK))
      .some((secret) => secret !== MASK && isNew(secret)) ||
    privateTextIn(text.split("\n").filter(isNew))
  )
    throw new Error("This holds something that your privacy rules keep from the server, so it was not sent.");
}

/** `seen` is the hash of the text that the user started editing. An `undo` restores a text that the server had. */
export function correctMemory(
  ctx: DeliveryContext,
  connection: Connection,
  uri: string,
  seen: string,
  typed: string,
  undo = false,
): Promise<ChangeResult> {
  const text = typed.trimEnd().toWellFormed();
  if (!text) throw new Error("A memory cannot be empty. To remove it, press Forget.");
  if (text.length > MAX_TEXT_LENGTH) throw new Error("A memory can have at most a million characters.");
  return withMemory(ctx, connection, uri, async ({ memories, fetch, log }) => {
    // A placeholder matches any text, so a loose match counts as our change only if the text has changed.
    const isOurs = (body: MemoryBody | undefined): boolean =>
      !!body && (body.text === text || (hash64(body.text) !== seen && hasText(body, text)));
    const by = (body: MemoryBody): FetchedMemory["by"] => (isOurs(body) ? "corrected" : undefined);
    const before = await fetch((body) => (body.text === text ? "corrected" : undefined));
    // An earlier try may have succeeded without a response.
    if (before?.text !== text) {
      if (!before || hash64(before.text) !== seen) return "changed";
      await refuseSecrets(ctx, text, before.text);
      const isAccepted = await memories.correct(uri, before, text);
      const after = await fetch(isAccepted ? by : undefined);
      if (isAccepted && after?.text === before.text) throw changeNotShownError();
      if (!isAccepted || !isOurs(after)) return "changed";
    }
    log(
      undo ? "memories.restored" : "memories.corrected",
      undo ? "Undid a change to a memory" : "Corrected a memory",
      text,
    );
    return "done";
  });
}

export const forgetMemory = (
  ctx: DeliveryContext,
  connection: Connection,
  uri: string,
  seen: string,
): Promise<ChangeResult> =>
  withMemory(ctx, connection, uri, async ({ memories, stored, fetch, log }) => {
    const before = await fetch();
    if (!before) return "done";
    if (hash64(before.text) !== seen) return "changed";
    await amendMemory(ctx.db, stored, { forgetting: true });
    await memories.forget(uri);
    if (await fetch()) {
      await amendMemory(ctx.db, stored, { forgetting: undefined });
      throw changeNotShownError();
    }
    log("memories.forgotten", "Forgot a memory", before.text);
    return "done";
  });

/** Restores a forgotten memory from the local copy, unless the server has written another at its URI. */
export const putBackMemory = (ctx: DeliveryContext, connection: Connection, uri: string): Promise<ChangeResult> =>
  withMemory(ctx, connection, uri, async ({ memories, stored, fetch, log }) => {
    const ours = (body: MemoryBody): FetchedMemory["by"] => (hasText(body, stored.text) ? "put back" : undefined);
    const before = await fetch((body) => (body.text === stored.text ? "put back" : undefined));
    if (before && before.text !== stored.text) return "changed";
    if (!before) {
      await refuseSecrets(ctx, stored.text + stored.trailer, "");
      await memories.putBack(uri, stored);
    }
    if (!hasText(before ?? (await fetch(ours)), stored.text)) throw changeNotShownError();
    log("memories.restored", "Put a memory back", stored.text);
    return "done";
  });
