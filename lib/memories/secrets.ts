// The secrets that slipped through in one session: those in the server's rows that today's rules would keep back.

import type { DeliveryContext } from "../delivery/context";
import type { Destination, VaultValue } from "../destinations/destination";
import type { Content } from "../destinations/outgoing";
import { outgoing } from "../privacy/outgoing";
import { fullMessages } from "../store/messages";
import { readConfig } from "../store/meta";
import { slices } from "../store/slices";
import type { SessionId } from "../transcript/ids";
import { EARLIER_MASK, MASK } from "../transcript/markers";
import type { Survey } from "./survey";

/** A shorter one would be found in any text. */
const SHORTEST = 6;
const PAGE = 100;

export interface Secrets {
  /** They never leave the background, and are never stored. */
  values: string[];
  /** How many of them stand somewhere else in the session, where no rule hides them. */
  stillSent: number;
  entries: VaultValue[];
}

const textsOf = (content: Content): string[] =>
  content.type === "text" ? [content.text] : [JSON.stringify(content.input ?? ""), content.output];

async function maskedToday(ctx: DeliveryContext, server: Destination, { readings }: Survey): Promise<Set<string>> {
  const masker = await ctx.masker();
  const found = new Set<string>();
  for (const { memory, archives } of readings)
    for (const archive of [...archives.map(({ number }) => number), "live" as const])
      for (const text of (await server.contents(memory, archive)).flatMap((row) => row.contents.flatMap(textsOf)))
        for (const secret of masker.secretsIn(text)) found.add(secret);
  return found;
}

/** Those of `values` that a replacement would send. */
async function sentToday(
  ctx: DeliveryContext,
  id: SessionId,
  { sending }: Survey,
  values: string[],
): Promise<Set<string>> {
  const [masker, { settings }] = await Promise.all([ctx.masker(), readConfig(ctx.db)]);
  const sent = new Set<string>();
  for (const page of slices(values.length > 0 ? sending : [], PAGE)) {
    const fulls = await fullMessages(
      ctx.db,
      id,
      page.map((message) => message.id),
    );
    const parts = fulls.flatMap((full) => outgoing(full, masker, settings.sendToolOutput).parts);
    const text = parts.flatMap(({ content }) => textsOf(content)).join("\n");
    for (const value of values) if (text.includes(value)) sent.add(value);
  }
  return sent;
}

const isMarker = (value: string): boolean => value.includes(MASK) || value.includes(EARLIER_MASK);

/** `own` are the vault's entries that the session made. One that would not be sent again counts as a secret too. */
export async function findSecrets(
  ctx: DeliveryContext,
  server: Destination,
  id: SessionId,
  found: Survey,
  own: VaultValue[],
): Promise<Secrets> {
  const masked = [...(await maskedToday(ctx, server, found))].filter(
    (value) => value.length >= SHORTEST && !isMarker(value),
  );
  const taken = own.filter(({ value }) => !isMarker(value));
  const sent = await sentToday(ctx, id, found, [...masked, ...taken.map(({ value }) => value)]);
  const entries = taken.filter(({ value }) => !sent.has(value) || masked.includes(value));
  // The vault keeps a value under the session in which it first met it.
  const ownOwners = new Set(own.map(({ owner }) => owner));
  for (const owner of masked.length > 0 ? await server.vault.owners() : [])
    for (const entry of ownOwners.has(owner) ? [] : await server.vault.valuesOf(owner))
      if (masked.some((secret) => entry.value.includes(secret))) entries.push(entry);
  const values = [...new Set([...masked, ...entries.map(({ value }) => value)])];
  return { values, entries, stillSent: masked.filter((value) => sent.has(value)).length };
}
