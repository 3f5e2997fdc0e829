// OpenViking keeps each memory as a Markdown file, which ends in a comment that holds its fields.
import * as v from "valibot";
import { RequestFailure, undefinedOn } from "../../connection/failure";
import type { ListedMemory, Memories, MemoryBody } from "../memories";
import { parseMemoryUri } from "./addresses";
import { type Files, folderOf, sha256 } from "./files";

const FIELDS = "<!-- MEMORY_FIELDS";
/** The server gives times in whole seconds. */
const TICK_MS = 1000;

function toBody(file: string): MemoryBody {
  const end = file.trimEnd().endsWith("-->") ? file.lastIndexOf(FIELDS) : -1;
  const text = file.slice(0, end < 0 ? undefined : end).trimEnd();
  return { text, trailer: file.slice(text.length) };
}

export function createMemories({ api, read, tree, unlessAbsent, user }: Files, serverTime: () => number): Memories {
  async function list(): Promise<ListedMemory[]> {
    const root = `viking://user/${await user()}`;
    const files = (await Promise.all([tree(`${root}/memories`), tree(`${root}/peers`)])).flat();
    const listed = files
      .filter(({ uri }) => parseMemoryUri(uri)?.isFolder === false)
      .map(({ uri, size, modTime }) => ({
        uri,
        changedAt: v.parse(v.fallback(v.number(), 0), Date.parse(modTime)),
        stamp: `${modTime} ${size}`,
      }));
    // A second write of the same size within the same second would keep the stamp, so wait until that second is over.
    if (listed.some(({ changedAt }) => Math.abs(serverTime() - changedAt) <= TICK_MS))
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
    return listed;
  }

  async function correct(uri: string, { text, trailer }: MemoryBody, content: string): Promise<boolean> {
    if (content.includes(FIELDS))
      throw new RequestFailure("rejected", `A memory cannot hold “${FIELDS}”, which begins the server's own notes.`);
    // The server accepts a conditional write only inside a kind's folder, and files such as `profile.md` are not in
    // one.
    if (folderOf(uri).endsWith("/memories")) {
      if ((await unlessAbsent(uri, read)) !== text + trailer) return false;
      await api("POST", "/content/write", { uri, content, wait: true });
      return true;
    }
    try {
      const operations = [{ uri, content, expected_sha256: await sha256(text + trailer) }];
      await api("POST", "/content/batch-write", { root_uri: folderOf(uri), operations });
      return true;
    } catch (error) {
      // A folder is deleted along with its last memory.
      if (error instanceof RequestFailure && (error.kind === "not-found" || error.status === 409)) return false;
      throw error;
    }
  }

  return {
    list,
    correct,
    async read(uri) {
      const file = await unlessAbsent(uri, read);
      return file === undefined ? undefined : toBody(file);
    },
    async forget(uri) {
      await undefinedOn("not-found", api("DELETE", `/fs?uri=${encodeURIComponent(uri)}`));
    },
    async putBack(uri, { text, trailer }) {
      await api("POST", "/content/write", { uri, content: text + trailer, mode: "create", wait: true });
    },
  };
}
