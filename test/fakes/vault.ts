// The fake OpenViking's secret vault. It detects only the commonest of the patterns that the real one does.

const IN_TEXT = /\b(?:password|token)\s*[:=]\s*([\w[\]]{6,})/g;
const SECRET_FIELD = /^(?:password|token)$/;

export function createFakeVault() {
  /** The stored secrets, by session and then by field. */
  const owners = new Map();
  /** For each field, the rows that refer to it, each with its session. */
  const pointers = new Map();
  /** For each session, every value that it has had since it was last empty. */
  const history = new Map();
  let made = 0;
  const entries = () => [...owners.values()].flatMap((fields) => Object.entries(fields));

  function put(owner, value) {
    const field = `field${String(++made).padStart(3, "0")}`;
    owners.set(owner, { ...owners.get(owner), [field]: value });
    history.set(owner, { ...history.get(owner), [field]: value });
    return field;
  }

  /** Moves the secrets in `rows` into the vault. Returns false if one of them is already stored twice. */
  function take(owner, rows) {
    const known = new Set(entries().map(([, value]) => value));
    const parts = rows.flatMap((row) => row.parts);
    const inText = parts.flatMap((part) =>
      [...(part.text ?? part.tool_output ?? "").matchAll(IN_TEXT)].map(([, value]) => value),
    );
    // Equal values in two fields of a tool's input are stored twice, unlike equal values in text.
    const inFields = parts.flatMap((part) =>
      Object.entries(part.tool_input ?? {}).flatMap(([name, value]) => (SECRET_FIELD.test(name) ? [value] : [])),
    );
    const holds = (row, value) => JSON.stringify(row.parts).includes(value);
    const isTwice = ([field, value]) => entries().some(([other, same]) => other !== field && same === value);
    if (entries().some((entry) => rows.some((row) => holds(row, entry[1])) && isTwice(entry))) return false;
    for (const value of [...new Set(inText), ...inFields])
      if (!known.has(value) && value !== "<masked>") put(owner, value);
    for (const [field, value] of entries())
      for (const row of rows.filter((one) => holds(one, value)))
        pointers.set(field, [...(pointers.get(field) ?? []), { owner, row }]);
    return true;
  }

  function remove(owner, field) {
    const { [field]: value, ...rest } = owners.get(owner) ?? {};
    if (value === undefined) return false;
    owners.set(owner, rest);
    if (Object.keys(rest).length === 0) history.delete(owner);
    for (const { row } of pointers.get(field) ?? [])
      row.parts = JSON.parse(JSON.stringify(row.parts).replaceAll(value, `{{ov_privacy:session:${owner}:${field}}}`));
    return true;
  }

  return {
    owners,
    history,
    put,
    take,
    remove,
    values: () => entries().map(([, value]) => value),
    /** `holds` says whether a session still has a row. */
    sessionsUsing: (field, holds) =>
      (pointers.get(field) ?? []).flatMap(({ owner, row }) => (holds(owner, row) ? owner : [])),
    /** Replaces stored secrets with placeholders, as the server does before extraction. */
    hide: (text) =>
      entries().reduce((hidden, [field, value]) => hidden.replaceAll(value, `{{ov_privacy:session:${field}}}`), text),
  };
}
