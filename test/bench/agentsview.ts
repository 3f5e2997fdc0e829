// agentsview, the viewer that the sessions tab is measured against, on a scratch home.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort, startService, until } from "../rig/process.ts";
import { installFromPyPi } from "../rig/python.ts";
import { quiet } from "./report.ts";

const install = () => installFromPyPi("agentsview", "0.46.1", "agentsview");
const envIn = (home) => ({
  PATH: process.env.PATH,
  HOME: home,
  AGENTSVIEW_TELEMETRY_ENABLED: "0",
  AGENTSVIEW_DISABLE_UPDATE_CHECK: "1",
});

/** Resolves with the time that `agentsview sync` takes to read a home folder from nothing. */
export async function timeSync(home) {
  const [bin, data] = [install(), join(home, ".agentsview")];
  rmSync(data, { recursive: true, force: true });
  await quiet();
  const began = performance.now();
  await promisify(execFile)(bin, ["sync"], { env: { ...envIn(home), AGENTSVIEW_NO_DAEMON: "1" }, maxBuffer: 1e9 });
  const ms = performance.now() - began;
  rmSync(data, { recursive: true });
  return ms;
}

/** `sessions` are OpenCode's, or else have the `id` and the number of `messages` that agentsview will show. */
export async function startAgentsview(home, sessions) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = envIn(home);
  const args = ["serve", "--no-browser", "--no-update-check", "--host", "127.0.0.1", "--port", String(port)];
  const bin = install();
  const service = startService(bin, args, home, env);
  const get = async (path) => (await fetch(`${url}/api/v1${path}`)).json();
  const isSynced = async ({ info, id = `opencode:${info.id}`, messages }) =>
    (await get(`/sessions/${id}`)).message_count === (messages.length ?? messages);
  await until(
    "agentsview to have read the sessions",
    async () => {
      service.assertRunning();
      return (await Promise.all(sessions.map((session) => isSynced(session).catch(() => false)))).every(Boolean);
    },
    900_000,
  );
  return { url, get, bin, env, stop: () => service.stop() };
}
