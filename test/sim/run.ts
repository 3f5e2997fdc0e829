// Starts the simulation in processes of its own, since it takes over their timers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../scripts/tools.ts";
import { own, scratch } from "../rig/process.ts";
import { PUT_BACK } from "./put-back.ts";

const sourceWith = (name) => {
  const [, file, text, instead] = PUT_BACK[name];
  const source = readFileSync(join(ROOT, "lib", file), "utf8");
  if (!source.includes(text)) throw new Error(`lib/${file} no longer has the text for “${name}”`);
  return source.replace(text, () => instead);
};

function copyWith(name) {
  const folder = scratch("put-back");
  for (const path of ["lib", "components", "test/sim", "test/fakes", "test/rig", "package.json"])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  writeFileSync(join(folder, "lib", PUT_BACK[name][1]), sourceWith(name));
  return folder;
}

/**
 * Stops at the first broken promise. With `putBack`, it stops only at the promise which that bug must break. `tell`
 * prints every event.
 */
export async function simulate({ seed, faults, processes = 1, putBack = undefined, tell = false }) {
  const cwd = putBack ? copyWith(putBack) : ROOT;
  const results = [];
  const children = Array.from({ length: processes }, (_, i) => {
    const args = ["--import", "tsx", "test/sim/main.ts", seed + i, faults / processes, processes];
    const child = spawn(process.execPath, [...args.map(String), ...(tell ? ["--tell"] : [])], {
      cwd,
      env: putBack ? { ...process.env, GO_ON: "1" } : process.env,
      detached: process.platform !== "win32",
      stdio: ["ignore", "pipe", "inherit"],
    });
    own(child);
    return child;
  });
  async function listen(child) {
    const ended = once(child, "close");
    for await (const line of createInterface(child.stdout)) {
      results.push(JSON.parse(line));
      const { broken } = results.at(-1);
      if (putBack ? broken === PUT_BACK[putBack][0] : broken) for (const other of children) other.kill();
    }
    const [code] = await ended;
    if (code) throw new Error(`The simulation ended with code ${code}`);
  }
  await Promise.all(children.map(listen));
  const sum = (key) => results.reduce((total, result) => total + (result[key] ?? 0), 0);
  return {
    results,
    faults: sum("faults"),
    messages: sum("messages"),
    deletions: sum("deletions"),
    given: sum("given"),
    queries: sum("queries"),
    broken: results.filter(({ broken }) => broken),
  };
}

/** Resolves with whether each fault, put back alone, broke the promise that guards against it. */
export async function tryPutBacks(size, say, names = Object.keys(PUT_BACK)) {
  let passed = true;
  for (const name of names) {
    const { faults, broken } = await simulate({ ...size, putBack: name });
    const caught = broken.find((episode) => episode.broken === PUT_BACK[name][0]);
    const { seed, why } = caught ?? broken[0] ?? { why: "no promise broke" };
    say(`${caught ? "caught" : "MISSED"}: ${name}\n  after ${faults} faults, seed ${seed}: ${why}`);
    passed &&= !!caught;
  }
  return passed;
}
