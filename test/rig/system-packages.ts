import { existsSync } from "node:fs";
import { run } from "../../scripts/tools.ts";

export const ROOT_ON_DEBIAN = process.getuid?.() === 0 && existsSync("/etc/debian_version");

export function aptInstall(...packages: string[]): void {
  console.log(`Installing Debian's ${packages.join(", ")}…`);
  const env = { DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-qq"], env);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], env);
}
