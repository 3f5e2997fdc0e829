// Moves what Keptlog gave an agent out of the agent's texts and tool output, into blocks of its own. It is then shown as
// a recall, and is not sent to memory, indexed, or given to an agent again.

import type { Block, ToolCall } from "./blocks";
import { namesBriefFile } from "./brief-file";
import { splitQuotations } from "./quotations";

/** Each agent joins the names of an MCP server and its tool in its own way. */
const TOOL = /keptlog[._]+(?:search|read|blame|brief)$/;
const IN_SCRIPT = /\btools(?:\.|\[["'])(?:mcp__)?keptlog/;
/** Anywhere in a command, because `timeout`, `bash -c` and many others can come before it. */
const IN_COMMAND = /(?<![\w.-])keptlog(?:\.cjs|\.cmd)?["']* +(?:search|show|blame)\b/;

function scriptOf({ input }: ToolCall): string {
  const script = typeof input === "object" && input !== null && "code" in input ? input.code : input;
  return typeof script === "string" ? script : "";
}

/** Whether the call uses one of Keptlog's tools or commands, or reads a brief. */
export function asksKeptlog(call: ToolCall): boolean {
  const [{ name, kind, title, files }, script] = [call, scriptOf(call)];
  if (![name, title, script, ...files].some((text) => text.includes("keptlog"))) return false;
  const isCommand = kind === "shell" ? IN_COMMAND.test(title) : IN_SCRIPT.test(script);
  return TOOL.test(name) || isCommand || [title, ...files].some(namesBriefFile);
}

function splitCall(call: ToolCall): { call: ToolCall; quoted: string[] } {
  const { quoted } = splitQuotations(call.output, true);
  // A filter such as `grep` or `jq` drops the tags. So the whole output counts, unless the tool has refused.
  const isAllQuoted = (call.outcome === "ok" || call.kind === "shell") && call.output !== "" && asksKeptlog(call);
  if (quoted.length === 0 && !isAllQuoted) return { call, quoted };
  const rest = (text?: string): string | undefined => text && (isAllQuoted ? "" : splitQuotations(text, true).rest);
  const [output = "", printed, unwrapped, result] = [call.output, call.printed, call.unwrapped, call.result].map(rest);
  return { call: { ...call, output, printed, unwrapped, result }, quoted: isAllQuoted ? [call.output] : quoted };
}

function quotedBlock({ removed, abandoned, fromOtherAgent }: Block, id: string, quoted: string[]): Block {
  const text = quoted.join("\n");
  return { type: "recalled", id, text, byKeptlog: true, added: true, removed, abandoned, fromOtherAgent };
}

export function withQuotationsApart(block: Block): Block | Block[] {
  if (block.type === "tool") {
    const { call, quoted } = splitCall(block.call);
    return quoted.length > 0 ? [{ ...block, call }, quotedBlock(block, `${block.id}.quoted`, quoted)] : block;
  }
  if (block.type !== "text" && block.type !== "recalled") return block;
  const { rest, quoted } = splitQuotations(block.text, false);
  if (quoted.length === 0) return block;
  if (!rest.trim()) return quotedBlock(block, block.id, quoted);
  return [{ ...block, text: rest.trim() }, quotedBlock(block, `${block.id}.quoted`, quoted)];
}
