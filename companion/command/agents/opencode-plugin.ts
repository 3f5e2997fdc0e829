// Keptlog's plugin for OpenCode. Version 1 calls `server`, and version 2 `setup`. Each registers the MCP server, and runs
// the same hook as the other agents. The types list only what is used here.

import { execFile } from "node:child_process";
import { RECALL_LIMIT_MS, type RecallAnswer } from "../../../lib/connection/agent-protocol";
import { listField, textField } from "../../../lib/connection/fields";
import { FOLDER_VARIABLE } from "./agent-names";

const ID = "keptlog";

interface TextPart {
  id: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  [other: string]: unknown;
}

interface Shell {
  env: Record<string, string | undefined>;
}

interface Version1 {
  directory: string;
  client: { tui: { showToast(request: object): Promise<unknown> } };
}

interface Prompt {
  sessionID: string;
  prompt: { text: string };
  metadata?: object;
}

interface ModelRequest {
  messages: { content: object[]; metadata?: object }[];
}

interface Version2 {
  location: { directory: string };
  mcp: { transform(change: (servers: { set(name: string, server: object): void }) => void): Promise<unknown> };
  shell: { hook(name: "create.before", run: (shell: Shell) => void): Promise<unknown> };
  plugin: { list(): Promise<unknown> };
  /** Version 1 also calls `setup`, without this. */
  session?: {
    hook(name: "prompt", run: (event: Prompt) => Promise<void>): Promise<unknown>;
    hook(name: "context", run: (event: ModelRequest) => void): Promise<unknown>;
    synthetic(message: { sessionID: string; text: string; description: string; resume: false }): Promise<unknown>;
  };
}

/** Never rejects. */
function runHook([program = "", ...args]: string[], input: object): Promise<RecallAnswer> {
  return new Promise<string>((resolve) => {
    const options = { timeout: RECALL_LIMIT_MS, windowsHide: true };
    const child = execFile(program, [...args, "hook", "opencode"], options, (_, printed) => resolve(printed));
    child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: "UserPromptSubmit", ...input }));
  })
    .then(JSON.parse)
    .then(
      (output) => ({
        context: textField(output, "hookSpecificOutput", "additionalContext"),
        notice: textField(output, "systemMessage"),
      }),
      () => ({}),
    );
}

/** `command` runs Keptlog's command. */
export function createPlugin(command: string[]): object {
  const server = { type: "local", command: [...command, "mcp"] };
  const begun = new Set<string>();
  function recall(
    session_id: string,
    cwd: string,
    prompt: string,
    has_openviking_plugin = false,
  ): Promise<RecallAnswer> {
    const is_first_prompt = !begun.has(session_id);
    begun.add(session_id);
    return runHook(command, { session_id, cwd, prompt, is_first_prompt, has_openviking_plugin });
  }

  const version1 = async ({ directory, client }: Version1): Promise<object> => ({
    async config(config: { mcp?: object }) {
      config.mcp = { [ID]: server, ...config.mcp };
    },
    async "shell.env"(_: unknown, { env }: Shell) {
      env[FOLDER_VARIABLE] = directory;
    },
    async "chat.message"(
      { sessionID }: { sessionID: string },
      { message, parts }: { message: { id: string }; parts: TextPart[] },
    ) {
      const typed = parts.flatMap(({ type, text = "", synthetic }) => (type === "text" && !synthetic ? text : []));
      if (typed.length === 0) return;
      const { context: text, notice } = await recall(sessionID, directory, typed.join("\n"));
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id}${ID}`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
    },
  });

  async function version2({ location, mcp, plugin, session, shell }: Version2): Promise<void> {
    if (!session) return;
    await mcp.transform((servers) => servers.set(ID, server));
    await shell.hook("create.before", ({ env }) => {
      env[FOLDER_VARIABLE] = location.directory;
    });
    // The recall is stored with its prompt, where Keptlog records it, and is added to each request from there.
    await session.hook("prompt", async (event) => {
      const { sessionID, prompt } = event;
      const plugins = listField(await plugin.list().catch(() => undefined), "data");
      const isBesidePlugin = plugins.some((one) => textField(one, "id")?.includes("openviking"));
      const { context, notice } = await recall(sessionID, location.directory, prompt.text, isBesidePlugin);
      if (context) event.metadata = { ...event.metadata, [ID]: { context: [context] } };
      if (notice) session.synthetic({ sessionID, text: notice, description: notice, resume: false }).catch(() => {});
    });
    await session.hook("context", ({ messages }) => {
      for (const { content, metadata } of messages)
        for (const text of listField(metadata, ID, "context")) content.unshift({ type: "text", text });
    });
  }

  return { id: ID, server: version1, setup: version2 };
}
