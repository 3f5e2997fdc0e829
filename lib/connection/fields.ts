// Reading JSON that another program wrote, where any field may be missing or of another type.

export function field(value: unknown, ...path: string[]): unknown {
  let found = value;
  for (const key of path) found = typeof found === "object" && found !== null ? Reflect.get(found, key) : undefined;
  return found;
}

export function textField(value: unknown, ...path: string[]): string | undefined {
  const found = field(value, ...path);
  return typeof found === "string" ? found : undefined;
}

/** A file that has passed through another tool can have its numbers in quotes. */
export function numberField(value: unknown, ...path: string[]): number | undefined {
  const found = field(value, ...path);
  if (typeof found === "string" && /^-?\d+(?:\.\d+)?$/.test(found)) return Number(found);
  return typeof found === "number" ? found : undefined;
}

/** Empty unless it is a list. */
export function listField(value: unknown, ...path: string[]): unknown[] {
  const found = field(value, ...path);
  return Array.isArray(found) ? found : [];
}
