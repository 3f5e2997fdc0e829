// The list of running companions: one file for each, in a folder that only the user can open.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { jsonIn } from "./files";

export interface RunningCompanion {
  pid: number;
  browser: string;
  /** The name of the install's backup, which identifies it. */
  backup: string;
  /**
   * A named pipe, or a socket's name relative to the folder. It is relative because a socket's path may have only about
   * 100 bytes.
   */
  address: string;
  /** Every request must have this, because Windows lets other users open a named pipe. */
  token: string;
}

export function isAlive(pid: number): boolean {
  try {
    // Signal 0 only tests whether the process exists.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Includes any that was killed. */
export const listedCompanions = (folder: string): RunningCompanion[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => (jsonIn(join(folder, name)) as RunningCompanion | undefined) ?? []);

export const runningCompanions = (folder: string): RunningCompanion[] =>
  listedCompanions(folder).filter(({ pid }) => isAlive(pid));
