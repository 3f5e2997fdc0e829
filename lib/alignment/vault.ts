// What is wrong in a memory server's vault, where it keeps the values that it takes for secrets.
// - It blanks a stored value in every later message, so an ordinary word there spoils what extraction reads.
// - It rejects every message that holds a value which is stored twice.

import type { VaultField, VaultValue } from "../destinations/destination";
import { digest } from "../transcript/digest";
import { EARLIER_MASK, MASK } from "../transcript/markers";

export interface VaultFinding {
  /** A hash of the value, which may be a real secret and is not kept. */
  key: string;
  /** The value, if it is an ordinary word out of a session that we deliver to. */
  word?: string;
  fields: VaultField[];
  since?: number;
  dismissed?: boolean;
}

export interface VaultState {
  destination: string;
  lookedAt: number;
  /** When the server last turned a message down for a jam, or entries were removed, if all of the vault has not been read since. */
  jammedAt?: number;
  findings: VaultFinding[];
}

const WORD = /^[A-Z]?[a-z]+$/;

export const jams = ({ fields }: VaultFinding): boolean => fields.length > 1;

/** A word must go altogether. A secret stays once, so that the server goes on hiding it. */
export const toRemove = ({ word, fields }: VaultFinding): VaultField[] => (word ? fields : fields.slice(1));

/** `surplus` are the second and later copies of our own marker, which stand for no text. */
export function examine(
  values: VaultValue[],
  ours: ReadonlySet<string>,
): { findings: VaultFinding[]; surplus: VaultField[] } {
  const byValue = new Map<string, VaultField[]>();
  for (const { value, ...field } of values) if (!byValue.get(value)?.push(field)) byValue.set(value, [field]);
  const markers = [MASK, EARLIER_MASK];
  const findings = [...byValue].flatMap(([value, fields]): VaultFinding[] => {
    const word = WORD.test(value) && fields.some(({ owner }) => ours.has(owner)) ? value : undefined;
    return !markers.includes(value) && (word || fields.length > 1) ? [{ key: digest(value), word, fields }] : [];
  });
  return { findings, surplus: markers.flatMap((marker) => byValue.get(marker)?.slice(1) ?? []) };
}
