// The socket, or on Windows the named pipe, through which the `keptlog` command reaches the extension. A connection
// carries one line of JSON each way.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { field } from "../lib/connection/fields";
import { MAX_REQUEST_BYTES, type TerminalReply } from "../lib/connection/terminal-protocol";
import { PRIVATE_FILE, PRIVATE_FOLDER, writeIfChanged } from "./files";
import { isAlive, type RunningCompanion } from "./running";

/** More requests than this at once are refused, so that a runaway script cannot delay recording. */
const MAX_OPEN_REQUESTS = 16;
/** As long as the slowest request may take. */
const SILENCE_MS = 600_000;

type Relay = (request: unknown) => Promise<TerminalReply>;

/** Undefined if the line is too long. */
function firstLine(socket: Socket): Promise<string | undefined> {
  let received = Buffer.alloc(0);
  return new Promise((resolve) =>
    socket.on("data", (piece) => {
      if (received.length > MAX_REQUEST_BYTES) return;
      received = Buffer.concat([received, piece]);
      const end = received.subarray(0, MAX_REQUEST_BYTES).indexOf("\n");
      if (end >= 0) resolve(received.toString("utf8", 0, end));
      else if (received.length > MAX_REQUEST_BYTES) resolve(undefined);
    }),
  );
}

function createResponder(token: string, relay: Relay): (line: string | undefined) => Promise<TerminalReply> {
  let open = 0;
  return async (line) => {
    if (line === undefined) return { error: `A request may have at most ${MAX_REQUEST_BYTES} bytes.` };
    if (open >= MAX_OPEN_REQUESTS) return { error: "Keptlog is busy with other requests. Try again in a moment." };
    open++;
    try {
      const message: unknown = JSON.parse(line);
      if (field(message, "token") !== token) return { error: "The request lacks this companion's token." };
      return await relay(field(message, "request"));
    } catch {
      return { error: "The request is not JSON, or is nested too deeply." };
    } finally {
      open--;
    }
  };
}

function removeFiles(folder: string, isOwner: (pid: number) => boolean): void {
  for (const name of readdirSync(folder))
    if (isOwner(Number.parseInt(name, 10))) rmSync(join(folder, name), { force: true });
}

export async function listen(
  folder: string,
  install: Pick<RunningCompanion, "browser" | "backup">,
  relay: Relay,
): Promise<void> {
  const { pid, platform } = process;
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  chmodSync(folder, PRIVATE_FOLDER);
  // A companion that was killed has left its files.
  removeFiles(folder, (owner) => owner === pid || !isAlive(owner));
  const isWindows = platform === "win32";
  const [address, token] = [isWindows ? `\\\\.\\pipe\\keptlog-${randomUUID()}` : `${pid}.sock`, randomUUID()];
  const respond = createResponder(token, relay);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {}).setTimeout(SILENCE_MS, () => socket.destroy());
    void firstLine(socket)
      .then(respond)
      .then((reply) => socket.end(`${JSON.stringify(reply)}\n`));
  });
  if (!isWindows) process.chdir(folder);
  await once(server.listen({ path: address }), "listening");
  if (!isWindows) chmodSync(address, PRIVATE_FILE);
  const description = join(folder, `${pid}.json`);
  writeIfChanged(
    description,
    JSON.stringify({ ...install, pid, address, token } satisfies RunningCompanion),
    PRIVATE_FILE,
  );
  process.on("exit", () => {
    for (const file of [description, join(folder, `${pid}.sock`)]) rmSync(file, { force: true });
  });
}
