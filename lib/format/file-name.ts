/** Most systems allow 255 bytes, and Windows 260 characters for the whole path. */
const LONGEST_TITLE = 50;

/** Keeps letters, digits and a few plain marks, in any script. */
function plain(text: string): string {
  const words = text.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}_+,()-]+/gu, " ");
  return Array.from(words.trim()).slice(0, LONGEST_TITLE).join("").trim();
}

/** The date goes first: names then sort by time, and none is a device such as CON, a hidden file or an option. */
export function fileName(created: number, title: string, extension: string): string {
  const date = new Date(created).toLocaleDateString("sv");
  return `${date} ${plain(title) || "session"}.${extension}`;
}

/** Returns a function that numbers a name that it has seen before, in any case. */
export function createNumberer(): (name: string) => string {
  const taken = new Map<string, number>();
  return (name) => {
    const key = name.toUpperCase().toLowerCase();
    const count = (taken.get(key) ?? 0) + 1;
    taken.set(key, count);
    // No title holds "~", so a numbered name is never another's own.
    return count > 1 ? name.replace(/(?=\.\w+$)/, `~${count}`) : name;
  };
}
