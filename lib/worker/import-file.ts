import { number } from "../format/units";
import { FILE_LIMIT, readSessionFile } from "../sources/read-file";
import type { Database } from "../store/database";
import { type Imported, importSessions } from "../store/import";
import { changeMeta } from "../store/meta";

/** "doubtful" has written nothing: some of the file's bytes could not be decoded. */
export type ImportOutcome = { kind: "imported"; sessions: Imported[] } | { kind: "doubtful"; near: string };

/** Whether each U+FFFD in the text is one that the file holds, as when a tool printed it. */
async function isDecodedWhole(file: File, text: string): Promise<boolean> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Only a byte-order mark makes the reader take it for UTF-16, and no UTF-8 begins as one does.
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes) === text;
  } catch {
    return false;
  }
}

export async function importFile(
  db: Database,
  file: File,
  asItIs: boolean,
  onProgress: (share: number) => void,
): Promise<ImportOutcome> {
  if (file.size > FILE_LIMIT)
    throw new Error(
      `The file has ${number(file.size)} bytes, and the limit is ${FILE_LIMIT / 1e6} MB (${number(FILE_LIMIT)} bytes).`,
    );
  const text = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(typeof reader.result === "string" ? reader.result : "");
    reader.onerror = () => reject(new Error(`The file could not be read: ${reader.error?.message}`));
    reader.readAsText(file);
  });
  const sessions = await readSessionFile(text);
  const unreadable = asItIs ? -1 : text.indexOf("\ufffd");
  if (unreadable >= 0 && !(await isDecodedWhole(file, text)))
    return { kind: "doubtful", near: text.slice(Math.max(0, unreadable - 20), unreadable + 20) };
  // An earlier file that was cut short keeps its notice until it is imported again.
  await changeMeta(db, "importing", (names = []) => [...new Set([...names, file.name])]);
  const imported = await importSessions(db, sessions, Date.now(), onProgress);
  await changeMeta(db, "importing", (names = []) => names.filter((name) => name !== file.name));
  return { kind: "imported", sessions: imported };
}
