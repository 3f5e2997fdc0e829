// Finds the secrets that a session leaked: values in the server's rows that the current rules would mask.

import type { DeliveryContext } from "../delivery/context";
import type { Destination, MemorySession, VaultValue } from "../destinations/destination";
import { textsOf } from "../destinations/outgoing";
import { MEMORY_SERVER } from "../destinations/registry";
import type { Memory } from "../memories/model/memory";
import { toOutgoingMessage } from "../privacy/outgoing";
import { inBatches } from "../store/core/batches";
import { fullMessages } from "../store/core/messages";
import { readConfig } from "../store/core/meta";
import { savedFilesOf } from "../store/withdrawal/saved-files";
import type { SessionId } from "../transcript/ids";
import { EARLIER_MASK, MASK } from "../transcript/placeholders";
import type { WithdrawalPlan } from "./plan";

/** A shorter secret counts only if one of the user's own patterns matches it, and only as a whole word. */
const MIN_SECRET_LENGTH = 6;
const PAGE = 100;

export interface Secrets {
  /** The secret values. They never leave the background, and are never stored. */
  values: string[];
  /** How many of the secrets also appear elsewhere in the session, where no rule masks them. */
  stillSent: number;
  entries: VaultValue[];
}

const isMaskPlaceholder = (value: string): boolean => value.includes(MASK) || value.includes(EARLIER_MASK);

/** Whether a text contains a secret, either literally or JSON-escaped. */
export function containsSecret(text: string, value: string): boolean {
  if (value.length >= MIN_SECRET_LENGTH)
    return text.includes(value) || text.includes(JSON.stringify(value).slice(1, -1));
  // A short secret must not match inside an id or a timestamp.
  const pieces = text.replace(/\\[nrt]/g, " ").split(value);
  return pieces
    .slice(1)
    .some((after, i) => !/[\w][-:.]?$/.test(pieces[i]?.slice(-2) ?? "") && !/^[-:.]?\w/.test(after));
}

export interface ServerFile {
  /** The path starts with the name of the file's memory session. */
  path: string;
  text: string;
}

export async function* filesOf(server: Destination, memories: MemorySession[]): AsyncGenerator<ServerFile> {
  for (const memory of memories)
    for await (const { path, text } of server.files(memory)) if (text) yield { path: `${memory.id}/${path}`, text };
}

/** The secrets in a session's conversation on the server, including the files saved before an earlier withdrawal. */
export async function secretsSent(
  ctx: DeliveryContext,
  server: Destination,
  id: SessionId,
  memories: MemorySession[],
): Promise<string[]> {
  const masker = await ctx.masker();
  const found = new Set<string>();
  for (const files of [filesOf(server, memories), savedFilesOf(ctx.db, id)])
    for await (const file of files)
      for (const text of server.conversationIn(file.path, file.text)) {
        const secrets = masker.secretsIn(text).filter((value) => !isMaskPlaceholder(value));
        const hasShort = secrets.some(({ length }) => length < MIN_SECRET_LENGTH);
        const named = new Set(hasShort ? masker.matchesIn(text) : []);
        for (const value of secrets) if (value.length >= MIN_SECRET_LENGTH || named.has(value)) found.add(value);
      }
  return [...found];
}

/** The `values` that appear in any file of these memory sessions, or in any memory. */
async function stillThere(
  server: Destination,
  memories: MemorySession[],
  serverMemories: Memory[],
  values: string[],
): Promise<string[]> {
  const found = new Set(
    values.filter((value) => serverMemories.some(({ text, trailer }) => containsSecret(text + trailer, value))),
  );
  for await (const { text } of filesOf(server, values.length > found.size ? memories : []))
    for (const value of values) if (containsSecret(text, value)) found.add(value);
  return [...found];
}

/** The `values` that a replacement would send again. */
async function secretsStillSent(
  ctx: DeliveryContext,
  id: SessionId,
  { sending }: WithdrawalPlan,
  values: string[],
): Promise<Set<string>> {
  const [masker, { settings }] = await Promise.all([ctx.masker(), readConfig(ctx.db)]);
  const sent = new Set<string>();
  for (const page of inBatches(values.length > 0 ? sending : [], PAGE)) {
    const withContent = await fullMessages(
      ctx.db,
      id,
      page.map((message) => message.id),
    );
    const parts = withContent.flatMap((full) => toOutgoingMessage(full, masker, settings.sendToolOutput).parts);
    const text = parts.flatMap(({ content }) => textsOf(content)).join("\n");
    for (const value of values) if (containsSecret(text, value)) sent.add(value);
  }
  return sent;
}

/** `own` are the vault entries that the session created. One that would not be sent again also counts as a secret. */
export async function findSecrets(
  ctx: DeliveryContext,
  server: Destination,
  id: SessionId,
  found: WithdrawalPlan,
  { own, serverMemories }: { own: VaultValue[]; serverMemories: Memory[] },
): Promise<Secrets> {
  const memories = found.reads.map(({ memory }) => memory);
  const masked = await stillThere(server, memories, serverMemories, await secretsSent(ctx, server, id, memories));
  const vaultEntries = own.filter(({ value }) => !isMaskPlaceholder(value));
  const sent = await secretsStillSent(ctx, id, found, [...masked, ...vaultEntries.map(({ value }) => value)]);
  const entries: VaultValue[] = [];
  for (const entry of vaultEntries) {
    // An ordinary word stays for the other sessions that use it.
    const isOnlyOurs = async (): Promise<boolean> =>
      (await server.vault.sessionsUsing(entry)).every((name) => MEMORY_SERVER.idsInName(name)[0] === id);
    if (masked.includes(entry.value) || (!sent.has(entry.value) && (await isOnlyOurs()))) entries.push(entry);
  }
  // The vault stores a value under the session in which it first saw it, which may be another one.
  const ownOwners = new Set(own.map(({ owner }) => owner));
  for (const owner of masked.length > 0 ? await server.vault.owners() : [])
    for (const entry of ownOwners.has(owner) ? [] : await server.vault.valuesOf(owner))
      if (masked.some((secret) => containsSecret(entry.value, secret))) entries.push(entry);
  const values = [...new Set([...masked, ...entries.map(({ value }) => value)])];
  return { values, entries, stillSent: masked.filter((value) => sent.has(value)).length };
}
