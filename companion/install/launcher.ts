// The script with which a browser starts the companion. A browser's PATH may lack Node, so the script names it.

/**
 * The paths at which to look for Node, in order. Homebrew and Snap put a version in the real path, and remove that
 * folder at an upgrade, so their lasting links come first.
 */
function nodePaths(node: string): string[] {
  const [, prefix, formula] = node.match(/^(.*)\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/) ?? [];
  if (formula) return [`${prefix}/opt/${formula}/bin/node`, node, `${prefix}/bin/node`];
  return [...new Set([node.replace(/^(\/snap\/[^/]+)\/\d+\//, "$1/current/"), node])];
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
  const quoted = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;
  const lines = [
    "#!/bin/sh",
    `for node in ${nodePaths(node).map(quoted).join(" ")} node; do`,
    '  command -v "$node" >/dev/null && break',
    "done",
    `exec "$node" ${quoted(program)} serve "$@"`,
  ];
  return { name: "launch.sh", script: `${lines.join("\n")}\n` };
}
