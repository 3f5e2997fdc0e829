// OpenViking's API, and the files behind it.
import * as v from "valibot";
import { RequestFailure, unless } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { Send } from "./http";

export interface Files {
  /** Resolves with the reply's `result`. */
  api: (method: string, path: string, body?: object) => Promise<unknown>;
  read: (uri: string) => Promise<string>;
  list: (uri: string) => Promise<string[]>;
  /** Undefined only if the file is surely not there. */
  unlessAbsent: <T>(uri: string, get: (uri: string) => Promise<T>) => Promise<T | undefined>;
  user: () => Promise<string>;
}

export function checked<T>(schema: v.GenericSchema<unknown, T>, value: unknown): T {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  throw new RequestFailure("failed", "The memory server's reply is not in the form that OpenViking 0.5 uses");
}

export function createFiles(send: Send): Files {
  let user: string | undefined;
  const api: Files["api"] = async (method, path, body) => field(await send(method, `/api/v1${path}`, body), "result");
  const list: Files["list"] = async (uri) =>
    checked(
      v.array(v.string()),
      await api("GET", `/fs/ls?simple=true&show_all_hidden=true&node_limit=1000000&uri=${encodeURIComponent(uri)}`),
    );
  return {
    api,
    list,
    read: async (uri) => checked(v.string(), await api("GET", `/content/read?raw=true&uri=${encodeURIComponent(uri)}`)),
    user: async () => (user ??= checked(v.string(), field(await api("GET", "/system/status"), "user"))),
    // Some read errors also answer 404, and taking one for absence would send messages twice. So the folder is asked too.
    async unlessAbsent(uri, get) {
      const found = await unless("not-found", get(uri));
      if (found !== undefined) return found;
      const siblings = await unless("not-found", list(uri.slice(0, uri.lastIndexOf("/"))));
      return siblings?.includes(uri) ? get(uri) : undefined;
    },
  };
}
