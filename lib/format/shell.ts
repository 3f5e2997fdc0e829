/** Quotes a word for a POSIX shell. PowerShell reads it the same way, unless it contains an apostrophe. */
const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A line to paste into a terminal, which runs the command in a folder. */
export function commandIn(folder: string, words: readonly string[]): string {
  const command = words.map(quoted).join(" ");
  return folder ? `cd ${quoted(folder.replace(/^-/, "./-"))} && ${command}` : command;
}
