// Each agent has its own name for the same tool. Usage and search also know every tool by one common name.

/** The agents' names are compared in lower case, and without underscores. */
const OTHER_NAMES: Record<string, string[]> = {
  bash: ["shell", "execcommand", "shellcommand", "localshell", "container.exec", "unifiedexec", "powershell"],
  read: ["readfile", "notebookread", "viewimage"],
  edit: ["multiedit", "notebookedit", "patch", "applypatch"],
  write: [],
  grep: ["grepfiles"],
  glob: [],
  list: ["ls", "listdir"],
  webfetch: [],
  websearch: [],
  subagent: ["task", "agent", "spawnagent"],
  todowrite: ["updateplan"],
  todoread: [],
  question: ["askuserquestion", "requestuserinput"],
  skill: [],
  lsp: [],
  toolsearch: [],
};

const COMMON_NAMES = new Map(
  Object.entries(OTHER_NAMES).flatMap(([common, others]) => [common, ...others].map((name) => [name, common])),
);

/** An MCP tool is `mcp__docs__find` in Claude Code, `docs.find` in Codex, and `docs_find` in OpenCode and here. */
export const commonToolName = (name: string): string =>
  COMMON_NAMES.get(name.toLowerCase().replaceAll("_", "")) ?? name.replace(/^mcp__/, "").replace(/__|\./, "_");
