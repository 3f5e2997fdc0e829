// What the user is shown before a session is taken back or replaced. Nothing here changes the server.

import { memoryName } from "../alignment/link";
import { isHeld, type Memory, titleOfMemory } from "../alignment/memory";
import { cameOnlyFrom } from "../alignment/memory-history";
import { cutBatches } from "../alignment/settle";
import { type Offered, type Review, refuseIfUnderWay, type VaultEntry } from "../alignment/withdrawal";
import type { DeliveryContext } from "../delivery/context";
import { heed, readNoteOn } from "../delivery/heed";
import type { Destination, VaultValue } from "../destinations/destination";
import { plural } from "../format/plural";
import type { Connection } from "../settings/settings";
import { sessionsByMemoryId } from "../store/links";
import { changesFrom, getMemory, historyOfMemory, memoriesOf } from "../store/memories";
import { readConfig } from "../store/meta";
import { getSession } from "../store/sessions";
import { digest } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf, type Withdrawal } from "../transcript/records";
import { refreshMemories } from "./refresh";
import { findSecrets, holdsSecret, type Secrets } from "./secrets";
import { type Survey, survey } from "./survey";

/** Those of all its memory sessions. Entries in the vault outlast a session, so the first counts even if it is gone. */
export const namesOf = (session: Session, generations: number): string[] =>
  Array.from({ length: Math.max(1, generations) }, (_, i) => memoryName(session, i + 1));

/** What a review of the vault works with. */
interface Scope {
  ctx: DeliveryContext;
  server: Destination;
  destination: string;
  /** Those of the session's memory sessions. */
  names: string[];
  /** Those that the server has. */
  memories: Memory[];
}

/** A memory holds a value of the vault as a placeholder, which names its field. */
const holding = ({ memories }: Scope, words: string[]): Memory[] =>
  memories.filter(({ text, trailer }) => words.some((word) => holdsSecret(text + trailer, word)));

async function describeEntries(scope: Scope, entries: VaultValue[]): Promise<VaultEntry[]> {
  const {
    ctx: { db },
    server,
    destination,
    names,
  } = scope;
  const ours = entries.length > 0 ? await sessionsByMemoryId(db, destination) : undefined;
  const described: VaultEntry[] = [];
  for (const { owner, field, value } of entries) {
    const usedBy: VaultEntry["usedBy"] = [];
    for (const name of await server.vault.sessionsUsing({ owner, field })) {
      const id = ours?.get(name);
      const session = id && (await getSession(db, id));
      if (!names.includes(name)) usedBy.push({ name: session ? titleOf(session) : name, sessionId: id });
    }
    const hint = `${value.slice(0, 2).toWellFormed()}… (${plural(value.length, "character")})`;
    described.push({ owner, field, hint, usedBy, inMemories: holding(scope, [field]).map(titleOfMemory) });
  }
  return described;
}

/** The vault's history keeps a removed value while its owner has others. So those go too, if nothing else points at them. */
async function reviewSecrets(
  scope: Scope,
  { values, entries, stillSent }: Secrets,
): Promise<Pick<Review, "vault" | "secrets">> {
  const fields = entries.map(({ field }) => field);
  const neighbours: VaultValue[] = [];
  for (const owner of new Set(entries.map((entry) => entry.owner)))
    neighbours.push(...(await scope.server.vault.valuesOf(owner)).filter(({ field }) => !fields.includes(field)));
  const own = await describeEntries(
    scope,
    neighbours.filter(({ owner }) => scope.names.includes(owner)),
  );
  const idle = own.filter(({ usedBy, inMemories }) => usedBy.length + inMemories.length === 0);
  const staysInHistory = idle.length < neighbours.length;
  const memories = holding(scope, [...values, ...fields]).map(({ uri }) => uri);
  return {
    vault: [...(await describeEntries(scope, entries)), ...(staysInHistory ? [] : idle)],
    secrets: { count: values.length, stillSent, staysInHistory, memories },
  };
}

const NO_SECRETS = { count: 0, stillSent: 0, staysInHistory: false, memories: [] };

async function reviewVault(
  ctx: DeliveryContext,
  connection: Connection,
  session: Session,
  kind: Withdrawal["kind"],
  found: Survey,
): Promise<Pick<Review, "vault" | "secrets">> {
  const [server, { destination }] = [await ctx.destination(connection), connection];
  const names = [...namesOf(session, found.readings.length), ...found.others.map(({ memory }) => memory.id)];
  const own = (await Promise.all(names.map((name) => server.vault.valuesOf(name)))).flat();
  const heldNow = async (): Promise<Memory[]> => (await memoriesOf(ctx.db, destination)).filter(isHeld);
  const secrets =
    kind === "replace" ? await findSecrets(ctx, server, session.id, found, { own, held: await heldNow() }) : undefined;
  if ((secrets?.values ?? own).length === 0) return { vault: [], secrets: NO_SECRETS };
  await refreshMemories(ctx, connection);
  const scope = { ctx, server, destination, names, memories: await heldNow() };
  return secrets ? reviewSecrets(scope, secrets) : { vault: await describeEntries(scope, own), secrets: NO_SECRETS };
}

export function review(
  ctx: DeliveryContext,
  connection: Connection,
  id: SessionId,
  kind: Withdrawal["kind"],
): Promise<Review> {
  const { destination } = connection;
  return ctx.lock(id, async () => {
    const [server, session] = await Promise.all([ctx.destination(connection), getSession(ctx.db, id)]);
    if (!session) throw new Error("That session is no longer in this browser.");
    refuseIfUnderWay(session, destination);
    await heed(ctx, destination, session, await readNoteOn(server, id));
    const found = await survey(ctx, server, destination, session, kind);
    const { rows, leftBehind, agreed, running, sending } = found;
    const bytes = sending.reduce((sum, message) => sum + message.sendableBytes, 0);
    return {
      sessionId: id,
      title: titleOf(session),
      rows,
      leftBehind,
      agreed,
      running,
      sending: {
        messages: sending.length,
        commits: cutBatches(sending, (await readConfig(ctx.db)).settings.commitTokens).length,
        bytes,
      },
      ...(await reviewVault(ctx, connection, session, kind, found)),
    };
  });
}

/** The memories that these sessions made or changed, and those that hold their secrets, as far as the server still has them. */
export async function offerMemories(
  { db }: DeliveryContext,
  destination: string,
  sessions: { sessionId: SessionId; holding: string[] }[],
): Promise<Offered[]> {
  const ids = new Set(sessions.map(({ sessionId }) => sessionId));
  const offered = new Map<string, Offered>();
  for (const { sessionId, holding } of sessions) {
    const changed = (await changesFrom(db, destination, sessionId)).map(({ uri }) => uri);
    for (const uri of new Set([...holding, ...changed])) {
      const memory = offered.has(uri) ? undefined : await getMemory(db, destination, uri);
      if (!memory || !isHeld(memory)) continue;
      const isAlone = cameOnlyFrom(memory, await historyOfMemory(db, destination, uri), ids);
      const why = holding.includes(uri) ? "holds a secret" : isAlone ? "came from it alone" : "changed by it";
      offered.set(uri, { uri, text: memory.text, hash: digest(memory.text), why, sessionId });
    }
  }
  return [...offered.values()];
}
