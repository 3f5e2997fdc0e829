/** Most systems allow 255 bytes, and Windows 260 characters for the whole path. */
const MAX_TITLE_LENGTH = 50;

/** Keeps letters, digits and a few plain marks, in any script. */
function plain(text: string): string {
  const words = text.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}_+,()-]+/gu, " ");
  return Array.from(words.trim()).slice(0, MAX_TITLE_LENGTH).join("").trim();
}

/** The date comes first, so that names sort by time and none is a device such as CON, a hidden file or an option. */
export function fileName(created: number, title: string, extension: string): string {
  const date = new Date(created).toLocaleDateString("sv");
  return `${date} ${plain(title) || "session"}.${extension}`;
}

/** Returns a function that adds a number to a name that it has seen before, ignoring case. */
export function createNumberer(): (name: string) => string {
  const taken = new Map<string, number>();
  return (name) => {
    const key = name.toUpperCase().toLowerCase();
    const count = (taken.get(key) ?? 0) + 1;
    taken.set(key, count);
    // Titles never contain "~", so a numbered name cannot collide with another title.
    return count > 1 ? name.replace(/(?=\.\w+$)/, `~${count}`) : name;
  };
}
