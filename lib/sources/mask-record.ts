// Masks a raw record without changing its structure.
import type { MaskJson } from "../transcript/interpreter";

/**
 * The `kept` fields are not masked, because the user's patterns may match an id, and a record without ids cannot be
 * imported.
 */
export function maskExcept(record: object, hide: MaskJson, kept: readonly string[]): object {
  const entries = Object.entries(record);
  return Object.assign(
    {},
    hide(Object.fromEntries(entries.filter(([key]) => !kept.includes(key)))),
    Object.fromEntries(entries.filter(([key]) => kept.includes(key))),
  );
}

/** Empties every data URL under `key`, at any depth, because Base64 could hide a secret. */
export function withoutBytes(record: object, key: string): object {
  return JSON.parse(
    JSON.stringify(record, (name, item: unknown) =>
      name === key && typeof item === "string" && item.startsWith("data:") ? "data:," : item,
    ),
  );
}
