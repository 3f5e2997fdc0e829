// Helpers for OpenViking's API and its file system.
import { uint8ArrayToHex } from "uint8array-extras";
import * as v from "valibot";
import { RequestFailure, undefinedOn } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { Send } from "./http";

const TreeSchema = v.array(v.object({ uri: v.string(), isDir: v.boolean(), size: v.number(), modTime: v.string() }));
const MAX_NODES = 200_000;

export interface Files {
  /** Resolves with the reply's `result`. */
  api: (method: string, path: string, body?: object) => Promise<unknown>;
  read: (uri: string) => Promise<string>;
  list: (uri: string) => Promise<string[]>;
  /** Every file below a folder. Empty if the folder does not exist. */
  tree: (uri: string, withHidden?: boolean) => Promise<v.InferOutput<typeof TreeSchema>>;
  /** The files and folders up to `levels` below a folder. */
  nodes: (uri: string, levels: number, withHidden?: boolean) => Promise<v.InferOutput<typeof TreeSchema>>;
  /** Undefined only if the file certainly does not exist. */
  unlessAbsent: <T>(uri: string, get: (uri: string) => Promise<T>) => Promise<T | undefined>;
  user: () => Promise<string>;
}

export function parseReply<T>(schema: v.GenericSchema<unknown, T>, value: unknown): T {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  throw new RequestFailure("failed", "The memory server's reply is not in the form that OpenViking 0.5 uses");
}

export const folderOf = (uri: string): string => uri.slice(0, uri.lastIndexOf("/"));

export async function sha256(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return uint8ArrayToHex(new Uint8Array(hash));
}

export function createFiles(send: Send): Files {
  let user: string | undefined;
  const api: Files["api"] = async (method, path, body) => field(await send(method, `/api/v1${path}`, body), "result");
  const list: Files["list"] = async (uri) =>
    parseReply(
      v.array(v.string()),
      await api("GET", `/fs/ls?simple=true&show_all_hidden=true&node_limit=1000000&uri=${encodeURIComponent(uri)}`),
    );
  // A recursive `ls` stops at the third level, and events are at the fifth, so `tree` is used.
  const nodes: Files["nodes"] = async (uri, levels, withHidden = false) => {
    const options = `output=original&level_limit=${levels}&node_limit=${MAX_NODES + 1}&show_all_hidden=${withHidden}`;
    const listing = await undefinedOn("not-found", api("GET", `/fs/tree?${options}&uri=${encodeURIComponent(uri)}`));
    const found = parseReply(TreeSchema, listing ?? []);
    if (found.length > MAX_NODES)
      throw new RequestFailure("failed", `${uri} holds over ${MAX_NODES.toLocaleString("en")} files and folders`);
    return found;
  };

  return {
    api,
    list,
    nodes,
    tree: async (uri, withHidden) => (await nodes(uri, 32, withHidden)).filter(({ isDir }) => !isDir),
    read: async (uri) =>
      parseReply(v.string(), await api("GET", `/content/read?raw=true&uri=${encodeURIComponent(uri)}`)),
    user: async () => (user ??= parseReply(v.string(), field(await api("GET", "/system/status"), "user"))),
    // Some read errors also return 404, and mistaking one for a missing file would send messages twice. So the folder
    // is listed too.
    async unlessAbsent(uri, get) {
      const found = await undefinedOn("not-found", get(uri));
      if (found !== undefined) return found;
      const siblings = await undefinedOn("not-found", list(folderOf(uri)));
      return siblings?.includes(uri) ? get(uri) : undefined;
    },
  };
}
