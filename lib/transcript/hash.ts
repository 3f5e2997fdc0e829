const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** `toString(16)` takes longer than hashing an id does. */
const hex = (lane: number): string =>
  `${HEX[lane >>> 24]}${HEX[(lane >>> 16) & 255]}${HEX[(lane >>> 8) & 255]}${HEX[lane & 255]}`;

function mix(lane: number, other: number): number {
  const mixed = Math.imul(lane ^ (lane >>> 16), 0x85ebca6b) + other;
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

/**
 * A 64-bit hash, used to tell versions of a part apart. It is synchronous because it runs inside IndexedDB
 * transactions, which would end while awaiting `crypto.subtle`. Never change its output: memory servers store it, and
 * every delivered message would look new.
 */
export function hash64(text: string): string {
  let a = 0x811c9dc5;
  let b = text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    a = Math.imul(a ^ unit, 0x9e3779b1);
    a = (a << 13) | (a >>> 19);
    b = Math.imul(b + unit, 0x5bd1e995);
    b ^= b >>> 15;
  }
  return hex(mix(a, b)) + hex(mix(b, a));
}

/** JSON with sorted keys. An agent's stream, API and export each order the same keys differently. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([x], [y]) => (x < y ? -1 : 1)))
      : item,
  );
}

export const isSameJson = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);
