import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../scripts/tools.ts";
import { CACHE, onPath, WINDOWS } from "./process.ts";
import { aptInstall, ROOT_ON_DEBIAN } from "./system-packages.ts";

function findPython(): string | undefined {
  const usable = "import sys, ensurepip; sys.exit(sys.version_info < (3, 10))";
  const names = ["python3", "python3.13", "python3.12", "python3.11", "python3.10", "python"];
  return [process.env.KEPTLOG_PYTHON, ...names.map(onPath)].find(
    (bin) => bin && spawnSync(bin, ["-c", usable]).status === 0,
  );
}

/** Installs a package from PyPI into the cache folder, once. Returns the path of one of its commands. */
export function installFromPyPi(name: string, version: string, command: string): string {
  const venv = join(CACHE, `${name}-${version}`);
  const script = (own: string): string => (WINDOWS ? join(venv, "Scripts", `${own}.exe`) : join(venv, "bin", own));
  const finished = join(venv, "installed");
  if (!existsSync(finished)) {
    if (!findPython() && ROOT_ON_DEBIAN) aptInstall("python3", "python3-venv");
    const python = findPython();
    if (!python) throw new Error(`${name} needs Python 3.10 or later, with venv. Install it, or set KEPTLOG_PYTHON.`);
    console.log(`Installing ${name} ${version} into ${venv}. This can take a few minutes, once.`);
    rmSync(venv, { recursive: true, force: true });
    run(python, ["-m", "venv", venv]);
    run(script("python"), ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", `${name}==${version}`]);
    writeFileSync(finished, "");
  }
  return script(command);
}
