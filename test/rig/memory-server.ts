// The real OpenViking, offline, on a scratch workspace. Its archives are read here without any of the extension's code.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installMemoryServer } from "./install-memory-server.ts";
import type { Model } from "./model.ts";
import { freePort, type Service, scratch, startService, until } from "./process.ts";

export interface ArchivedRow {
  id: string;
  role: string;
  source_message_ids?: string[];
  parts: { type: string; text?: string; tool_name?: string; tool_input?: object; tool_output?: string }[];
}

export interface Reply<T> {
  status: number;
  result: T;
  error?: { code: string; message: string; details?: object };
}

export interface MemoryClient {
  url: string;
  workspace: string;
  api<T>(method: string, path: string, body?: object): Promise<Reply<T>>;
  /** Every row in a session's archives, oldest first. */
  archived(memoryId: string): Promise<ArchivedRow[]>;
  archivedIds(memoryId: string): Promise<(string | undefined)[]>;
  /** Leaves half a line at the end of a session's live file, or its metadata empty, as a crash can. */
  tear(memoryId: string, what?: "live file" | "metadata"): void;
}

export interface MemoryServer extends MemoryClient {
  output(): string;
  start(): Promise<void>;
  /** SIGKILL. `start` brings it back on the same port and workspace. */
  stop(): Promise<void>;
}

export function memoryClient(url: string, workspace: string, identity: Record<string, string> = {}): MemoryClient {
  async function api<T>(method: string, path: string, body?: object): Promise<Reply<T>> {
    const headers = { "content-type": "application/json", ...identity };
    const res = await fetch(`${url}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    return { ...((await res.json()) as Reply<T>), status: res.status };
  }

  async function archived(memoryId: string): Promise<ArchivedRow[]> {
    const { user } = (await api<{ user: string }>("GET", "/system/status")).result;
    const history = `viking://user/${user}/sessions/${memoryId}/history`;
    const listed = await api<string[]>("GET", `/fs/ls?simple=true&node_limit=100000&uri=${history}`);
    const numbers = (listed.result ?? []).flatMap((entry) => entry.match(/archive_(\d+)/)?.[1] ?? []);
    const rows: ArchivedRow[] = [];
    for (const n of numbers.sort((a, b) => Number(a) - Number(b))) {
      const file = await api<string>("GET", `/content/read?raw=true&uri=${history}/archive_${n}/messages.jsonl`);
      for (const line of (file.result ?? "").split("\n")) if (line) rows.push(JSON.parse(line));
    }
    return rows;
  }

  return {
    url,
    workspace,
    api,
    archived,
    archivedIds: async (memoryId) => (await archived(memoryId)).map((row) => row.source_message_ids?.[0]),
    tear(memoryId, what = "live file") {
      const folder = join(
        workspace,
        "viking/default/user",
        identity["x-openviking-user"] ?? "default",
        "sessions",
        memoryId,
      );
      if (what === "metadata") writeFileSync(join(folder, ".meta.json"), "");
      else appendFileSync(join(folder, "messages.jsonl"), '{"id": "msg_to');
    },
  };
}

/** `server` and `extraction` are merged into the sections of OpenViking's config with those names. */
export async function startMemoryServer(
  model: Model,
  server: object = {},
  extraction: object = {},
): Promise<MemoryServer> {
  const bin = installMemoryServer();
  const home = scratch("memory");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const workspace = join(home, "data");
  const provider = { provider: "openai", model: "scripted", api_base: model.url, api_key: "unused" };
  const config = {
    server: { host: "127.0.0.1", port, ...server },
    storage: { workspace },
    embedding: { dense: { ...provider, dimension: 8 } },
    vlm: provider,
    memory: { extraction_output_format: "json", ...extraction },
  };
  writeFileSync(join(home, "ov.conf"), JSON.stringify(config));
  const env = {
    PATH: process.env.PATH,
    SYSTEMROOT: process.env.SYSTEMROOT,
    HOME: home,
    USERPROFILE: home,
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    HF_HUB_OFFLINE: "1",
    DO_NOT_TRACK: "1",
  };
  let service: Service | undefined;

  const memory: MemoryServer = {
    ...memoryClient(url, workspace),
    output: () => service?.output() ?? "",
    async start() {
      const started = startService(bin, ["--config", join(home, "ov.conf")], home, env);
      service = started;
      const healthy = (): Promise<boolean> => {
        started.assertRunning();
        return fetch(`${url}/health`).then(
          (res) => res.ok,
          () => false,
        );
      };
      await until("the memory server to listen", healthy, 180_000);
    },
    stop: async () => service?.stop(),
  };
  await memory.start();
  return memory;
}
