// Child processes and scratch folders that end with this process, however it ends.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const CACHE =
  process.env.KEPTLOG_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "keptlog");
export const WINDOWS = process.platform === "win32";

const cleanUps = new Set<() => void>();

export function cleanUp(): void {
  for (const step of [...cleanUps].reverse()) step();
  cleanUps.clear();
}

process.once("exit", cleanUp);
for (const [signal, code] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
] as const) {
  process.once(signal, () => process.exit(code));
}

export function scratch(name: string): string {
  const dir = mkdtempSync(join(tmpdir(), `keptlog-${name}-`));
  cleanUps.add(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Ties a detached child's process group to this process. Returns a function that kills the group now. */
export function own(child: ChildProcess): () => Promise<void> {
  const kill = (): void => {
    cleanUps.delete(kill);
    if (child.pid === undefined) return;
    if (WINDOWS) spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
    else {
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {
        // The group has already ended.
      }
    }
  };
  cleanUps.add(kill);
  return async () => {
    const running = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
    const exited = running ? once(child, "exit") : undefined;
    if (cleanUps.has(kill)) kill();
    await exited;
  };
}

export interface Service {
  output(): string;
  /** Throws with the program's output if it has ended. */
  assertRunning(): void;
  stop(): Promise<void>;
}

export function startService(bin: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): Service {
  const child = spawn(bin, args, { cwd, env, detached: !WINDOWS, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  const keep = (data: unknown): void => {
    output = (output + String(data)).slice(-100_000);
  };
  child.on("error", keep);
  child.stdout.on("data", keep);
  child.stderr.on("data", keep);
  return {
    output: () => output,
    assertRunning() {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${bin} ended:\n${output}`);
    },
    stop: own(child),
  };
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function onPath(name: string): string | undefined {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return dirs.map((dir) => join(dir, WINDOWS ? `${name}.exe` : name)).find(isExecutable);
}

const portsGiven = new Set<number>();

/**
 * A port that the system picks could be taken by another socket before our program listens on it. So this picks one
 * below the system's range, from a thousand that are reserved for this test worker.
 */
export function freePort(): Promise<number> {
  const first = 11_000 + 1000 * Number(process.env.VITEST_POOL_ID ?? 0);
  return until("a free port", async () => {
    const port = first + randomInt(1000);
    if (portsGiven.has(port)) return false;
    portsGiven.add(port);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    return isFree && port;
  });
}

export async function until<T>(
  what: string,
  check: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<Exclude<NonNullable<T>, false>> {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(50)) {
    const value = await check();
    if (value) return value as Exclude<NonNullable<T>, false>;
  }
  throw new Error(`Timed out waiting for ${what}`);
}
