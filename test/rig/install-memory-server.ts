import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../scripts/tools.ts";
import { CACHE, onPath, WINDOWS } from "./process.ts";
import { aptInstall, ROOT_ON_DEBIAN } from "./system-packages.ts";

const VERSION = "0.5.2";
const VENV = join(CACHE, `openviking-${VERSION}`);
const script = (name: string): string => (WINDOWS ? join(VENV, "Scripts", `${name}.exe`) : join(VENV, "bin", name));

function findPython(): string | undefined {
  const usable = "import sys, ensurepip; sys.exit(sys.version_info < (3, 10))";
  const names = ["python3", "python3.13", "python3.12", "python3.11", "python3.10", "python"];
  return [process.env.KEPTLOG_PYTHON, ...names.map(onPath)].find(
    (bin) => bin && spawnSync(bin, ["-c", usable]).status === 0,
  );
}

/** Installs the pinned OpenViking into the cache folder, once. Returns its server's path. */
export function installMemoryServer(): string {
  const finished = join(VENV, "installed");
  if (!existsSync(finished)) {
    if (!findPython() && ROOT_ON_DEBIAN) aptInstall("python3", "python3-venv");
    const python = findPython();
    if (!python)
      throw new Error("OpenViking needs Python 3.10 or later, with venv. Install it, or set KEPTLOG_PYTHON.");
    console.log(`Installing OpenViking ${VERSION} into ${VENV}. This takes a few minutes, once.`);
    rmSync(VENV, { recursive: true, force: true });
    run(python, ["-m", "venv", VENV]);
    run(script("python"), ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", `openviking==${VERSION}`]);
    writeFileSync(finished, "");
  }
  return script("openviking-server");
}
