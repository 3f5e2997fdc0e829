// Checks a chaos run against the engine's final state and the memory server's archives. It shares no code with the
// extension.

/** The prefix of every made-up secret. */
export const SECRET = "Zq7Lm2Xc9";
/** A custom masking pattern that only one of the two browsers has. */
export const TICKETS = "ACME-\\d+";

const masked = (text) => text.replace(new RegExp(`${SECRET}\\w+|${TICKETS}`, "g"), "<masked>");

/** Each text of a row, and each tool call's id. */
const saidIn = (parts) => parts.map((part) => masked(part.tool_id ?? part.text));

/** `atEngine` lists each prompt and answer, with what the archives must hold of it. */
export function judge(atEngine, archives, committedIds) {
  // A server killed in mid-commit archives the same stored row again, under the same row id.
  const rows = archives.filter((row, i) => archives.findLastIndex(({ id }) => id === row.id) === i);
  const ids = rows.map((row) => row.source_message_ids[0]);
  const place = new Map(atEngine.map(({ id }, i) => [id, i]));
  const held = (id) => rows.filter((_, i) => ids[i] === id).flatMap((row) => saidIn(row.parts));
  const firsts = [...new Set(ids)];
  return {
    archived: firsts.length,
    rearchived: archives.length - rows.length,
    lost: atEngine
      .filter(({ id, holds }) => holds.some((said) => !held(id).includes(masked(said))))
      .map(({ id }) => id),
    doubled: ids.filter((id, i) => ids.indexOf(id) < i),
    outOfOrder: firsts.filter((id, i) => !place.has(id) || place.get(id) < place.get(firsts[i - 1])),
    leaked: ids.filter((_, i) => JSON.stringify(rows[i]).includes(SECRET)),
    committedButAbsent: committedIds.filter((id) => !ids.includes(id)),
  };
}

export const FAILURES = ["lost", "doubled", "outOfOrder", "leaked", "committedButAbsent"];
