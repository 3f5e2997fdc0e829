// The secrets that slipped through in one session: those in the server's rows that today's rules would keep back.

import type { Memory } from "../alignment/memory";
import type { DeliveryContext } from "../delivery/context";
import type { Destination, MemorySession, VaultValue } from "../destinations/destination";
import { textsOf } from "../destinations/outgoing";
import { MEMORY_SERVER } from "../destinations/registry";
import { outgoing } from "../privacy/outgoing";
import { copiedFilesOf } from "../store/copies";
import { fullMessages } from "../store/messages";
import { readConfig } from "../store/meta";
import { slices } from "../store/slices";
import type { SessionId } from "../transcript/ids";
import { EARLIER_MASK, MASK } from "../transcript/markers";
import type { Survey } from "./survey";

/** A shorter one counts only if the user's own pattern finds it, and only where it stands by itself. */
const SHORTEST = 6;
const PAGE = 100;

export interface Secrets {
  /** They never leave the background, and are never stored. */
  values: string[];
  /** How many of them stand somewhere else in the session, where no rule hides them. */
  stillSent: number;
  entries: VaultValue[];
}

const isMarker = (value: string): boolean => value.includes(MASK) || value.includes(EARLIER_MASK);

/** Whether a text holds a secret, as it is or as JSON writes it. */
export function holdsSecret(text: string, value: string): boolean {
  if (value.length >= SHORTEST) return text.includes(value) || text.includes(JSON.stringify(value).slice(1, -1));
  // Ids and times are made of short numbers.
  const pieces = text.replace(/\\[nrt]/g, " ").split(value);
  return pieces
    .slice(1)
    .some((after, i) => !/[\w][-:.]?$/.test(pieces[i]?.slice(-2) ?? "") && !/^[-:.]?\w/.test(after));
}

export interface ServerFile {
  /** It begins with the name of its memory session. */
  path: string;
  text: string;
}

export async function* filesOf(server: Destination, memories: MemorySession[]): AsyncGenerator<ServerFile> {
  for (const memory of memories)
    for await (const { path, text } of server.files(memory)) if (text) yield { path: `${memory.id}/${path}`, text };
}

/** The secrets in what the server holds of a session's conversation, or held before an earlier removal. */
export async function secretsSent(
  ctx: DeliveryContext,
  server: Destination,
  id: SessionId,
  memories: MemorySession[],
): Promise<string[]> {
  const masker = await ctx.masker();
  const found = new Set<string>();
  for (const files of [filesOf(server, memories), copiedFilesOf(ctx.db, id)])
    for await (const file of files)
      for (const text of server.conversationIn(file.path, file.text)) {
        const secrets = masker.secretsIn(text).filter((value) => !isMarker(value));
        const hasShort = secrets.some(({ length }) => length < SHORTEST);
        const named = new Set(hasShort ? masker.matchesIn(text) : []);
        for (const value of secrets) if (value.length >= SHORTEST || named.has(value)) found.add(value);
      }
  return [...found];
}

/** Those of `values` that any file of these memory sessions holds, or any memory. */
async function stillThere(
  server: Destination,
  memories: MemorySession[],
  held: Memory[],
  values: string[],
): Promise<string[]> {
  const found = new Set(values.filter((value) => held.some(({ text, trailer }) => holdsSecret(text + trailer, value))));
  for await (const { text } of filesOf(server, values.length > found.size ? memories : []))
    for (const value of values) if (holdsSecret(text, value)) found.add(value);
  return [...found];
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
    for (const value of values) if (holdsSecret(text, value)) sent.add(value);
  }
  return sent;
}

/** `own` are the vault's entries that the session made. One that would not be sent again counts as a secret too. `held` are the server's memories. */
export async function findSecrets(
  ctx: DeliveryContext,
  server: Destination,
  id: SessionId,
  found: Survey,
  { own, held }: { own: VaultValue[]; held: Memory[] },
): Promise<Secrets> {
  const memories = found.readings.map(({ memory }) => memory);
  const masked = await stillThere(server, memories, held, await secretsSent(ctx, server, id, memories));
  const taken = own.filter(({ value }) => !isMarker(value));
  const sent = await sentToday(ctx, id, found, [...masked, ...taken.map(({ value }) => value)]);
  const entries: VaultValue[] = [];
  for (const entry of taken) {
    // An ordinary word stays for the other sessions that use it.
    const isOnlyOurs = async (): Promise<boolean> =>
      (await server.vault.sessionsUsing(entry)).every((name) => MEMORY_SERVER.idsInName(name)[0] === id);
    if (masked.includes(entry.value) || (!sent.has(entry.value) && (await isOnlyOurs()))) entries.push(entry);
  }
  // The vault keeps a value under the session in which it first met it.
  const ownOwners = new Set(own.map(({ owner }) => owner));
  for (const owner of masked.length > 0 ? await server.vault.owners() : [])
    for (const entry of ownOwners.has(owner) ? [] : await server.vault.valuesOf(owner))
      if (masked.some((secret) => holdsSecret(entry.value, secret))) entries.push(entry);
  const values = [...new Set([...masked, ...entries.map(({ value }) => value)])];
  return { values, entries, stillSent: masked.filter((value) => sent.has(value)).length };
}
