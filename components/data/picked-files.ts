// Decides which of the picked or dropped files are opened, and in what order. An agent's folder also contains its
// credentials, so only known transcript files in a folder are opened.

import { errorMessage } from "../../lib/connection/failure";
import { TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents";
import { type FileKind, kindOfPicked } from "../../lib/sources/jsonl/paths";

export interface Picked {
  files: File[];
  /** Files and folders that the browser would not open. */
  failed: { name: string; cause: string }[];
  /** The number of other files in the folders. */
  unopened: number;
}

interface Candidate {
  /** The path's segments, starting at the picked folder. Just the name for a file that was picked by itself. */
  names: string[];
  file(): Promise<File>;
}

const kindOf = ({ names }: Candidate): FileKind | undefined => kindOfPicked(TRANSCRIPT_LOCATIONS, names);

const noteIn =
  (failed: Picked["failed"], names: string[]) =>
  (error: unknown): never[] => {
    failed.push({ name: names.join("/"), cause: `It could not be opened: ${errorMessage(error)}` });
    return [];
  };

/**
 * Files of titles go last, because they name sessions that must already be stored. Others keep the order picked, or
 * path order in a folder.
 */
async function choose(candidates: Candidate[], failed: Picked["failed"] = []): Promise<Picked> {
  const wanted = candidates.filter((candidate) => candidate.names.length === 1 || kindOf(candidate));
  const keyed = wanted.map((candidate) => ({
    candidate,
    key: `${Number(kindOf(candidate) === "titles")}${candidate.names.length > 1 ? candidate.names.join("/") : ""}`,
  }));
  keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  const files = await Promise.all(
    keyed.map(({ candidate }) => candidate.file().catch(noteIn(failed, candidate.names))),
  );
  return { files: files.flat(), failed, unopened: candidates.length - wanted.length };
}

export const fromInput = (files: File[]): Promise<Picked> =>
  choose(files.map((file) => ({ names: (file.webkitRelativePath || file.name).split("/"), file: async () => file })));

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;
const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;

async function within(entry: FileSystemEntry, above: string[], failed: Picked["failed"]): Promise<Candidate[]> {
  const names = [...above, entry.name];
  if (isFile(entry)) return [{ names, file: () => new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const reader = isFolder(entry) ? entry.createReader() : undefined;
  const found: Candidate[][] = [];
  while (reader) {
    // `readEntries` returns at most a hundred entries at a time.
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject)).catch(
      noteIn(failed, names),
    );
    if (some.length === 0) break;
    found.push(...(await Promise.all(some.map((inner) => within(inner, names, failed)))));
  }
  return found.flat();
}

/** Call this synchronously from the drop event, because its items are cleared afterwards. */
export async function fromDrop({ items }: DataTransfer): Promise<Picked> {
  const failed: Picked["failed"] = [];
  const dropped = [...items].map(async (item): Promise<Candidate[]> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return within(entry, [], failed);
    return file ? [{ names: [file.name], file: async () => file }] : [];
  });
  return choose((await Promise.all(dropped)).flat(), failed);
}
