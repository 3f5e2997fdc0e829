// The official MCP client, connected to a server that it starts.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export async function connectMcp([command = "", ...args]: string[], cwd: string, env: object): Promise<Client> {
  const client = new Client({ name: "keptlog-tests", version: "0" });
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...env } }));
  return client;
}
