// Masking a raw record so that it keeps its shape.
import type { MaskJson } from "../transcript/interpreter";

/** The user's own patterns can match an id, and nothing can be imported without its ids. So `kept` fields stay. */
export function maskExcept(record: object, hide: MaskJson, kept: readonly string[]): object {
  const entries = Object.entries(record);
  return Object.assign(
    {},
    hide(Object.fromEntries(entries.filter(([key]) => !kept.includes(key)))),
    Object.fromEntries(entries.filter(([key]) => kept.includes(key))),
  );
}

/** An attachment could hide a secret in its base64, so a data address under `key` loses its bytes, at any depth. */
export function withoutBytes(record: object, key: string): object {
  return JSON.parse(
    JSON.stringify(record, (name, item: unknown) =>
      name === key && typeof item === "string" && item.startsWith("data:") ? "data:," : item,
    ),
  );
}
