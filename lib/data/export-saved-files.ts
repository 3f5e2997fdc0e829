import { makeZip } from "client-zip";
import { fileName } from "../format/file-name";
import type { Database } from "../store/core/database";
import { getSession } from "../store/core/sessions";
import { savedFilesOf } from "../store/withdrawal/saved-files";
import type { SessionId } from "../transcript/ids";
import { titleOf } from "../transcript/session";
import type { Output } from "./output";

/** The path comes from the server, and must not escape the folder that the zip is extracted into. */
const safePath = (path: string): string =>
  path
    .split("/")
    .map((step) => step.replace(/[^\w.-]|^\.+$/g, "_") || "_")
    .join("/");

/** Zips the server's files that were saved before a session's withdrawals, with one folder for each withdrawal. */
export async function exportSavedFiles(db: Database, id: SessionId): Promise<Output> {
  const session = await getSession(db, id);
  if (!session) throw new Error("The session is no longer recorded.");
  async function* entries(): AsyncGenerator<{ name: string; input: string; lastModified: Date }> {
    for await (const { at, path, text } of savedFilesOf(db, id))
      yield { name: safePath(`${new Date(at).toISOString()}/${path}`), input: text, lastModified: new Date(at) };
  }
  return { name: fileName(Date.now(), `Server copy of ${titleOf(session)}`, "zip"), bytes: makeZip(entries()) };
}
