// Correcting and forgetting a memory, and undoing either. Each reads it first, so that nothing is lost which the user has
// not seen, and reads it back afterwards. Our copy takes whatever was read.

import { type Memory, titleOfMemory } from "../alignment/memory";
import type { Sighting } from "../alignment/memory-history";
import { RequestFailure } from "../connection/failure";
import type { DeliveryContext } from "../delivery/context";
import type { Memories, MemoryBody } from "../destinations/memories";
import { MEMORY_SERVER } from "../destinations/registry";
import type { LogCode } from "../log/codes";
import type { Connection } from "../settings/settings";
import { amendMemory, getMemory } from "../store/memories";
import { digest } from "../transcript/digest";
import { agrees, MASK } from "../transcript/markers";
import { privateTextIn } from "../transcript/spans";
import { READING, recordSightings } from "./refresh";

/** "changed": it was no longer as the user saw it, so nothing was done. Our copy now shows how it is. */
export type ChangeResult = "done" | "changed";

const LONGEST_TEXT = 1_000_000;

interface Opened {
  memories: Memories;
  stored: Memory;
  /** Reads it, and brings our copy into line. `by` tells from the body whether it is the user's doing. */
  look(by?: (body: MemoryBody) => Sighting["by"]): Promise<MemoryBody | undefined>;
  log(code: LogCode, done: string, text: string): void;
}

function withMemory<T>(
  ctx: DeliveryContext,
  connection: Connection,
  uri: string,
  work: (opened: Opened) => Promise<T>,
): Promise<T> {
  const { destination } = connection;
  return ctx.lock(READING, async () => {
    const [{ memories }, stored] = await Promise.all([
      ctx.destination(connection),
      getMemory(ctx.db, destination, uri),
    ]);
    if (!stored) throw new Error("Keptlog has no copy of that memory.");
    let known = stored;
    return work({
      memories,
      stored,
      async look(by) {
        const body = await memories.read(uri);
        const isSame = known.listedAt !== undefined && body?.text === known.text;
        const { changedAt, stamp } = isSame ? known : { changedAt: ctx.now(), stamp: undefined };
        await recordSightings(ctx, [{ destination, uri, body, changedAt, stamp, by: body && by?.(body) }]);
        known = (await getMemory(ctx.db, destination, uri)) ?? known;
        return body;
      },
      log: (code, done, text) =>
        ctx.log({ code, message: `${done}, as you asked: ${titleOfMemory({ uri, text })}`, details: { uri } }),
    });
  });
}

/** The server puts a placeholder where a text holds a value of its vault. */
const says = (body: MemoryBody | undefined, text: string): boolean =>
  !!body && (body.text === text || agrees(body.text.replace(MEMORY_SERVER.placeholder, MASK), text));

const notBorneOut = (): RequestFailure =>
  new RequestFailure(
    "failed",
    "The memory server took the change, but does not show it. Check its log, and try again.",
  );

/** What the server holds already can stay as it is. */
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

/** `seen` is the hash of the text that the user began from. An `undo` puts back what the server itself held. */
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
  if (text.length > LONGEST_TEXT) throw new Error("A memory can have at most a million characters.");
  return withMemory(ctx, connection, uri, async ({ memories, look, log }) => {
    // A placeholder stands for any text, so only a text that has changed can be taken for ours.
    const isOurs = (body: MemoryBody | undefined): boolean =>
      !!body && (body.text === text || (digest(body.text) !== seen && says(body, text)));
    const by = (body: MemoryBody): Sighting["by"] => (isOurs(body) ? "corrected" : undefined);
    const before = await look((body) => (body.text === text ? "corrected" : undefined));
    // The last try may have landed unanswered.
    if (before?.text !== text) {
      if (!before || digest(before.text) !== seen) return "changed";
      await refuseSecrets(ctx, text, before.text);
      const isTaken = await memories.correct(uri, before, text);
      const after = await look(isTaken ? by : undefined);
      if (isTaken && after?.text === before.text) throw notBorneOut();
      if (!isTaken || !isOurs(after)) return "changed";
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
  withMemory(ctx, connection, uri, async ({ memories, stored, look, log }) => {
    const before = await look();
    if (!before) return "done";
    if (digest(before.text) !== seen) return "changed";
    await amendMemory(ctx.db, stored, { forgetting: true });
    await memories.forget(uri);
    if (await look()) {
      await amendMemory(ctx.db, stored, { forgetting: undefined });
      throw notBorneOut();
    }
    log("memories.forgotten", "Forgot a memory", before.text);
    return "done";
  });

/** From our copy, unless the server has written another at its address. */
export const putBackMemory = (ctx: DeliveryContext, connection: Connection, uri: string): Promise<ChangeResult> =>
  withMemory(ctx, connection, uri, async ({ memories, stored, look, log }) => {
    const ours = (body: MemoryBody): Sighting["by"] => (says(body, stored.text) ? "put back" : undefined);
    const before = await look((body) => (body.text === stored.text ? "put back" : undefined));
    if (before && before.text !== stored.text) return "changed";
    if (!before) {
      await refuseSecrets(ctx, stored.text + stored.trailer, "");
      await memories.putBack(uri, stored);
    }
    if (!says(before ?? (await look(ours)), stored.text)) throw notBorneOut();
    log("memories.restored", "Put a memory back", stored.text);
    return "done";
  });
