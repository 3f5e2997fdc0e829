// Finds problems in the memory server's vault, where the server stores values that it believes are secrets.
// - The server blanks a stored value in every later message, so an ordinary word in the vault damages extraction.
// - The server rejects every message that contains a value which is stored twice.

import type { VaultField, VaultValue } from "../../destinations/destination";
import { hash64 } from "../../transcript/hash";
import { EARLIER_MASK, MASK } from "../../transcript/placeholders";

export interface VaultFinding {
  /** A hash of the value, which may be a real secret and is not kept. */
  key: string;
  /** The value itself, if it is an ordinary word from a session that we deliver. */
  word?: string;
  fields: VaultField[];
  since?: number;
  dismissed?: boolean;
}

export interface VaultState {
  destination: string;
  lookedAt: number;
  /**
   * When the server last rejected a message for a duplicate value, or entries were removed. Cleared by a full read of
   * the vault.
   */
  jammedAt?: number;
  findings: VaultFinding[];
}

const WORD = /^[A-Z]?[a-z]+$/;

export const isStoredTwice = ({ fields }: VaultFinding): boolean => fields.length > 1;

/** Every entry of an ordinary word is removed. A secret keeps one entry, so that the server continues to hide it. */
export const vaultFieldsToRemove = ({ word, fields }: VaultFinding): VaultField[] => (word ? fields : fields.slice(1));

/**
 * `surplus` lists duplicate entries of Keptlog's own mask placeholder, which can be removed without losing anything.
 */
export function examineVault(
  values: VaultValue[],
  ours: ReadonlySet<string>,
): { findings: VaultFinding[]; surplus: VaultField[] } {
  const byValue = new Map<string, VaultField[]>();
  for (const { value, ...field } of values) if (!byValue.get(value)?.push(field)) byValue.set(value, [field]);
  const markers = [MASK, EARLIER_MASK];
  const findings = [...byValue].flatMap(([value, fields]): VaultFinding[] => {
    const word = WORD.test(value) && fields.some(({ owner }) => ours.has(owner)) ? value : undefined;
    return !markers.includes(value) && (word || fields.length > 1) ? [{ key: hash64(value), word, fields }] : [];
  });
  return { findings, surplus: markers.flatMap((marker) => byValue.get(marker)?.slice(1) ?? []) };
}
