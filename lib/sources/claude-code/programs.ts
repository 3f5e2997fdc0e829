// Recognises sessions that Claude Code or a plugin starts for its own purposes.
import type { JsonlSession } from "../jsonl/session";

/** Subagents that suggest the next prompt, or write a compaction's summary. */
const OWN_SUBAGENT = /^a(?:prompt_suggestion|compact)-/;
/** The first prompts of OpenViking's compressor, and of claude-mem's observer and knowledge agent. */
const PLUGIN_PROMPT =
  /^(?:You are a (?:memory relevance compressor utility|Claude-Mem|knowledge agent)\b|Hello memory agent, )/;
const PLUGIN_FOLDER = /[\\/]\.claude-mem[\\/]observer-sessions(?:[\\/]|$)/;

export function isStartedByProgram({ id, parentId, folders = [], firstPrompt = "", isTyped }: JsonlSession): boolean {
  if (parentId && OWN_SUBAGENT.test(id)) return true;
  if (PLUGIN_FOLDER.test(folders[0] ?? "")) return true;
  return !isTyped && (firstPrompt === "Warmup" || PLUGIN_PROMPT.test(firstPrompt));
}
