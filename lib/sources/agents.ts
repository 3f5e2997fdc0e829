// The list of agents without their interpreters. The popup imports this instead of `registry.ts`, to keep its bundle
// small. OpenCode 1 is the exception: it is imported whole, as the fallback.

import { agent as claudeCode } from "./claude-code/agent";
import { agent as codex } from "./codex/agent";
import { openCode1 } from "./opencode/v1/source";
import { agent as openCode2 } from "./opencode/v2/agent";
import type { Agent, Source } from "./source";

/** Oldest format first. */
export const AGENTS: Agent[] = [openCode1, openCode2, claudeCode, codex];

/**
 * Assumed for a session or an engine whose format is not known yet. It is also the only source that Keptlog 0.1 recorded.
 */
export const FALLBACK_SOURCE: Source = openCode1;

export function findByFormat<Listed extends Agent>(listed: Listed[], format = FALLBACK_SOURCE.format): Listed {
  const found = listed.find((candidate) => candidate.format === format);
  if (!found) throw new Error(`This version of Keptlog cannot read the format “${format}”. Update it.`);
  return found;
}

export const agentWith = (format: string | undefined): Agent => findByFormat(AGENTS, format);

export const isFileBased = ({ format }: { format?: string }): boolean => !!agentWith(format).jsonl;

const FILE_BASED = AGENTS.filter(({ jsonl }) => jsonl);
export const TRANSCRIPT_LOCATIONS = FILE_BASED.flatMap(({ jsonl }) => jsonl?.location ?? []);
export const FILE_BASED_AGENT_NAMES = new Intl.ListFormat("en-GB").format(FILE_BASED.map(({ agent }) => agent));
