// Monitors the memory server's vault. The only entries that it removes without asking are duplicates of our own mask
// placeholder.

import { RequestFailure } from "../connection/failure";
import type { Vault, VaultValue } from "../destinations/destination";
import { plural } from "../format/plural";
import { NEVER } from "../jobs/loop";
import type { Connection } from "../settings/settings";
import { changeMeta, getMeta, readConfig, readMemoryStatus } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import { memoryIdsCommittedSince } from "../store/delivery/commits";
import { sessionsByMemoryId } from "../store/delivery/links";
import { retryNow } from "../store/delivery/outbox";
import { titleOf } from "../transcript/session";
import type { DeliveryContext } from "./context";
import { examineVault, isStoredTwice, type VaultFinding, type VaultState, vaultFieldsToRemove } from "./model/vault";

async function stateFor({ db }: DeliveryContext, { destination }: Connection): Promise<VaultState | undefined> {
  const state = await getMeta(db, "vault");
  return state?.destination === destination ? state : undefined;
}

function changeFindings({ db }: DeliveryContext, change: (findings: VaultFinding[]) => VaultFinding[]): Promise<void> {
  return changeMeta(db, "vault", (state) => state && { ...state, findings: change(state.findings) });
}

export function readAllOfVaultSoon({ db, now }: DeliveryContext): Promise<void> {
  return changeMeta(db, "vault", (state) => state && { ...state, jammedAt: now() });
}

function report(ctx: DeliveryContext, finding: VaultFinding): void {
  const what = finding.word ? `the word “${finding.word}”` : "one value";
  if (isStoredTwice(finding))
    ctx.log({
      code: "vault.jammed",
      message: `The server's vault holds ${what} twice, and rejects messages that contain it`,
    });
  else
    ctx.log({
      code: "vault.word",
      message: `The server's vault took ${what} for a secret, and blanks it in later messages`,
    });
}

/** With `only`, reads just those memory sessions' entries, and adds to the earlier findings. */
async function scanVault(ctx: DeliveryContext, connection: Connection, only?: ReadonlySet<string>): Promise<void> {
  const { db } = ctx;
  const { destination } = connection;
  const lookedAt = ctx.now();
  const { vault } = await ctx.destination(connection);
  const values: VaultValue[] = [];
  for (const owner of await vault.owners()) if (only?.has(owner) ?? true) values.push(...(await vault.valuesOf(owner)));
  const ours = only ?? new Set(values.length > 0 ? (await sessionsByMemoryId(db, destination)).keys() : []);
  const before = (await stateFor(ctx, connection))?.findings ?? [];
  // The server keeps blanking a word after the session that it came from is gone.
  const owners = before.flatMap(({ word, fields }) => (word ? fields.map(({ owner }) => owner) : []));
  const { findings, surplus } = examineVault(values, new Set([...ours, ...owners]));
  for (const field of surplus) await vault.remove(field);
  if (surplus.length > 0) {
    const copies = plural(surplus.length, "surplus copy", "surplus copies");
    ctx.log({ code: "vault.healed", message: `Removed ${copies} of Keptlog's own marker from the server's vault` });
    await retryNow(db);
  }
  const known = ({ key }: VaultFinding): VaultFinding | undefined => before.find((old) => old.key === key);
  const newFindings = findings.filter((finding) => !known(finding));
  for (const finding of newFindings) report(ctx, finding);
  const withHistory = (found: VaultFinding): VaultFinding => {
    const { since = lookedAt, dismissed } = known(found) ?? {};
    return { ...found, since, dismissed };
  };
  const all = only ? [...before, ...newFindings.map(withHistory)] : findings.map(withHistory);
  await changeMeta(db, "vault", (state) => {
    const jammedAt = state?.jammedAt && (only || state.jammedAt >= lookedAt) ? state.jammedAt : undefined;
    return { destination, lookedAt, jammedAt, findings: all };
  });
}

/**
 * Reads the whole vault at first and after a rejection for a duplicate value. Otherwise reads only the entries of
 * recently committed sessions.
 */
export async function vaultStep(ctx: DeliveryContext): Promise<number> {
  const { db } = ctx;
  const { connection, settings } = await readConfig(db);
  if (!connection || (await readMemoryStatus(db)).state !== "ok") return NEVER;
  const { retryMaxMs, extractionMs, auditMs } = settings.delays;
  const state = await stateFor(ctx, connection);
  // Anyone may remove an entry, so findings are checked again periodically.
  const recheckAt = state?.findings.length ? state.lookedAt + auditMs : NEVER;
  const isWhole = !state || state.jammedAt !== undefined || recheckAt <= ctx.now();
  const dueAt = state ? Math.min(state.lookedAt, ctx.now()) + (isWhole ? extractionMs : retryMaxMs / 4) : 0;
  if (dueAt > ctx.now()) return dueAt;
  const only = isWhole ? undefined : await memoryIdsCommittedSince(db, connection.destination, state.lookedAt);
  if (only?.size === 0) return recheckAt;
  try {
    await ctx.keepAwake(() => scanVault(ctx, connection, only));
    return 0;
  } catch (error) {
    if (!(error instanceof RequestFailure)) throw error;
    if (error.kind !== "unreachable")
      ctx.log({ code: "vault.unread", message: `Could not read the server's vault: ${error.message}` });
    return ctx.now() + retryMaxMs;
  }
}

async function findingFor(ctx: DeliveryContext, connection: Connection, key: string): Promise<[VaultFinding, Vault]> {
  const finding = (await stateFor(ctx, connection))?.findings.find((found) => found.key === key);
  if (!finding) throw new Error("That is no longer in the server's vault.");
  return [finding, (await ctx.destination(connection)).vault];
}

/** The sessions whose archives would permanently show a placeholder after the repair, by title where we know it. */
export async function sessionsAffectedByRepair(
  ctx: DeliveryContext,
  connection: Connection,
  key: string,
): Promise<string[]> {
  const [finding, vault] = await findingFor(ctx, connection, key);
  const names = new Set<string>();
  for (const field of vaultFieldsToRemove(finding))
    for (const name of await vault.sessionsUsing(field)) names.add(name);
  const ours = await sessionsByMemoryId(ctx.db, connection.destination);
  const titled = async (name: string): Promise<string> => {
    const id = ours.get(name);
    const session = id && (await getSession(ctx.db, id));
    return session ? `${titleOf(session)} (${name})` : name;
  };
  return Promise.all([...names].map(titled));
}

/**
 * Removes a finding's entries. For an ordinary word, `maskWord` is called first, so that no later message stores it
 * again.
 */
export async function repairVault(
  ctx: DeliveryContext,
  connection: Connection,
  key: string,
  maskWord: (word: string) => Promise<unknown>,
): Promise<void> {
  const [finding, vault] = await findingFor(ctx, connection, key);
  if (finding.word) await maskWord(finding.word);
  for (const field of vaultFieldsToRemove(finding)) await vault.remove(field);
  await changeFindings(ctx, (findings) => findings.filter((other) => other.key !== key));
  await retryNow(ctx.db);
  const what = finding.word ? `“${finding.word}”` : "the surplus copies of one value";
  ctx.log({ code: "vault.healed", message: `Removed ${what} from the server's vault, as you asked` });
}

export const dismissFinding = (ctx: DeliveryContext, key: string): Promise<void> =>
  changeFindings(ctx, (findings) =>
    findings.map((finding) => (finding.key === key ? { ...finding, dismissed: true } : finding)),
  );
