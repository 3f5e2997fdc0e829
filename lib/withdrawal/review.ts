// Builds the review that the user sees before a session is taken back or replaced. Nothing here changes the server.

import { applyNewWithdrawal, readWithdrawal } from "../delivery/apply-withdrawals";
import type { DeliveryContext } from "../delivery/context";
import { memorySessionName } from "../delivery/model/link";
import { splitIntoBatches } from "../delivery/model/settle";
import type { Destination, VaultValue } from "../destinations/destination";
import { plural } from "../format/plural";
import { cameOnlyFrom } from "../memories/model/history";
import { isOnServer, type Memory, titleOfMemory } from "../memories/model/memory";
import { refreshMemories } from "../memories/refresh";
import type { Connection } from "../settings/settings";
import { readConfig } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import { sessionsByMemoryId } from "../store/delivery/links";
import { changesFrom, getMemory, historyOfMemory, memoriesOf } from "../store/memories/memories";
import { hash64 } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/session";
import type { Withdrawal } from "../transcript/withdrawal";
import { type RelatedMemory, refuseIfWithdrawing, type VaultEntry, type WithdrawalReview } from "./model/withdrawal";
import { planWithdrawal, type WithdrawalPlan } from "./plan";
import { containsSecret, findSecrets, type Secrets } from "./secrets";

/** The names of all generations. Vault entries outlive their session, so the first is included even if it is gone. */
export const memorySessionNamesOf = (session: Session, generations: number): string[] =>
  Array.from({ length: Math.max(1, generations) }, (_, i) => memorySessionName(session, i + 1));

/** What a review of the vault works with. */
interface VaultReviewScope {
  ctx: DeliveryContext;
  server: Destination;
  destination: string;
  /** The names of the session's memory sessions. */
  names: string[];
  /** The memories that the server has. */
  memories: Memory[];
}

/**
 * A memory refers to a vault value by a placeholder that contains the field's name, so `words` may be field names too.
 */
const memoriesContaining = ({ memories }: VaultReviewScope, words: string[]): Memory[] =>
  memories.filter(({ text, trailer }) => words.some((word) => containsSecret(text + trailer, word)));

async function describeEntries(scope: VaultReviewScope, entries: VaultValue[]): Promise<VaultEntry[]> {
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
    described.push({ owner, field, hint, usedBy, inMemories: memoriesContaining(scope, [field]).map(titleOfMemory) });
  }
  return described;
}

/**
 * The vault's history keeps a removed value while its owner has other entries. So those are removed too, if nothing
 * refers to them.
 */
async function reviewSecrets(
  scope: VaultReviewScope,
  { values, entries, stillSent }: Secrets,
): Promise<Pick<WithdrawalReview, "vault" | "secrets">> {
  const fields = entries.map(({ field }) => field);
  const otherEntries: VaultValue[] = [];
  for (const owner of new Set(entries.map((entry) => entry.owner)))
    otherEntries.push(...(await scope.server.vault.valuesOf(owner)).filter(({ field }) => !fields.includes(field)));
  const own = await describeEntries(
    scope,
    otherEntries.filter(({ owner }) => scope.names.includes(owner)),
  );
  const unused = own.filter(({ usedBy, inMemories }) => usedBy.length + inMemories.length === 0);
  const staysInHistory = unused.length < otherEntries.length;
  const memories = memoriesContaining(scope, [...values, ...fields]).map(({ uri }) => uri);
  return {
    vault: [...(await describeEntries(scope, entries)), ...(staysInHistory ? [] : unused)],
    secrets: { count: values.length, stillSent, staysInHistory, memories },
  };
}

const NO_SECRETS = { count: 0, stillSent: 0, staysInHistory: false, memories: [] };

async function reviewVault(
  ctx: DeliveryContext,
  connection: Connection,
  session: Session,
  kind: Withdrawal["kind"],
  found: WithdrawalPlan,
): Promise<Pick<WithdrawalReview, "vault" | "secrets">> {
  const [server, { destination }] = [await ctx.destination(connection), connection];
  const names = [...memorySessionNamesOf(session, found.reads.length), ...found.others.map(({ memory }) => memory.id)];
  const own = (await Promise.all(names.map((name) => server.vault.valuesOf(name)))).flat();
  const memoriesOnServer = async (): Promise<Memory[]> => (await memoriesOf(ctx.db, destination)).filter(isOnServer);
  const secrets =
    kind === "replace"
      ? await findSecrets(ctx, server, session.id, found, { own, serverMemories: await memoriesOnServer() })
      : undefined;
  if ((secrets?.values ?? own).length === 0) return { vault: [], secrets: NO_SECRETS };
  await refreshMemories(ctx, connection);
  const scope = { ctx, server, destination, names, memories: await memoriesOnServer() };
  return secrets ? reviewSecrets(scope, secrets) : { vault: await describeEntries(scope, own), secrets: NO_SECRETS };
}

export function reviewWithdrawal(
  ctx: DeliveryContext,
  connection: Connection,
  id: SessionId,
  kind: Withdrawal["kind"],
): Promise<WithdrawalReview> {
  const { destination } = connection;
  return ctx.lock(id, async () => {
    const [server, session] = await Promise.all([ctx.destination(connection), getSession(ctx.db, id)]);
    if (!session) throw new Error("That session is no longer in this browser.");
    refuseIfWithdrawing(session, destination);
    await applyNewWithdrawal(ctx, destination, session, await readWithdrawal(server, id));
    const found = await planWithdrawal(ctx, server, destination, session, kind);
    const { rows, lostRows, agreed, running, sending } = found;
    const bytes = sending.reduce((sum, message) => sum + message.sendableBytes, 0);
    return {
      sessionId: id,
      title: titleOf(session),
      rows,
      lostRows,
      agreed,
      running,
      sending: {
        messages: sending.length,
        commits: splitIntoBatches(sending, (await readConfig(ctx.db)).settings.commitTokens).length,
        bytes,
      },
      ...(await reviewVault(ctx, connection, session, kind, found)),
    };
  });
}

/** The memories still on the server that these sessions created or changed, or that contain their secrets. */
export async function findRelatedMemories(
  { db }: DeliveryContext,
  destination: string,
  sessions: { sessionId: SessionId; holding: string[] }[],
): Promise<RelatedMemory[]> {
  const ids = new Set(sessions.map(({ sessionId }) => sessionId));
  const offered = new Map<string, RelatedMemory>();
  for (const { sessionId, holding: memoriesContaining } of sessions) {
    const changed = (await changesFrom(db, destination, sessionId)).map(({ uri }) => uri);
    for (const uri of new Set([...memoriesContaining, ...changed])) {
      const memory = offered.has(uri) ? undefined : await getMemory(db, destination, uri);
      if (!memory || !isOnServer(memory)) continue;
      const isAlone = cameOnlyFrom(memory, await historyOfMemory(db, destination, uri), ids);
      const why = memoriesContaining.includes(uri)
        ? "holds a secret"
        : isAlone
          ? "came from it alone"
          : "changed by it";
      offered.set(uri, { uri, text: memory.text, hash: hash64(memory.text), why, sessionId });
    }
  }
  return [...offered.values()];
}
