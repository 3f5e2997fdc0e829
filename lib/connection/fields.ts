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

/** Accepts a number in quotes too, because some tools rewrite files that way. */
export function numberField(value: unknown, ...path: string[]): number | undefined {
  const found = field(value, ...path);
  if (typeof found === "string" && /^-?\d+(?:\.\d+)?$/.test(found)) return Number(found);
  return typeof found === "number" ? found : undefined;
}

/** Returns an empty array if the field is not an array. */
export function listField(value: unknown, ...path: string[]): unknown[] {
  const found = field(value, ...path);
  return Array.isArray(found) ? found : [];
}
