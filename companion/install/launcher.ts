// The scripts with which a browser starts the companion, and an agent the command. Their PATH may lack Node, so the
// scripts name it.

/**
 * The paths at which to look for Node, in order. Homebrew and Snap put a version in the real path, and remove that
 * folder at an upgrade, so their lasting links come first.
 */
function nodePaths(node: string): string[] {
  const [, prefix, formula] = node.match(/^(.*)\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/) ?? [];
  if (formula) return [`${prefix}/opt/${formula}/bin/node`, node, `${prefix}/bin/node`];
  return [...new Set([node.replace(/^(\/snap\/[^/]+)\/\d+\//, "$1/current/"), node])];
}

export const quotedForShell = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;

/** `start` comes before the script's own arguments. */
export function posixLauncher(node: string, program: string, start = ""): string {
  const lines = [
    "#!/bin/sh",
    `for node in ${nodePaths(node).map(quotedForShell).join(" ")} node; do`,
    '  command -v "$node" >/dev/null && break',
    "done",
    `exec "$node" ${quotedForShell(program)} ${start}"$@"`,
  ];
  return `${lines.join("\n")}\n`;
}

export function launcherFor(platform: string, node: string, program: string): { name: string; script: string } {
  if (platform === "win32") {
    const quoted = (path: string): string => `"${path.replaceAll("%", "%%")}"`;
    const lines = [
      "@echo off",
      // This makes the script read its own paths as UTF-8.
      "chcp 65001 >nul <nul",
      `if not exist ${quoted(node)} goto search`,
      `${quoted(node)} ${quoted(program)} serve %*`,
      "exit /b",
      ":search",
      `node ${quoted(program)} serve %*`,
    ];
    return { name: "launch.bat", script: `${lines.join("\r\n")}\r\n` };
  }
  return { name: "launch.sh", script: posixLauncher(node, program, "serve ") };
}
