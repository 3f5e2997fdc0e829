// The sources without their interpreters, for the popup, which shows no message and must not grow with each of them.

import { agent as claudeCode } from "./claude-code/agent";
import { agent as codex } from "./codex/agent";
import { openCode1 } from "./opencode-1/source";
import { agent as openCode2 } from "./opencode-2/agent";
import type { Agent, Source } from "./source";

/** The oldest first. */
export const AGENTS: Agent[] = [openCode1, openCode2, claudeCode, codex];

/** What was stored before formats had names came from OpenCode 1. Any page may be the one that upgrades it. */
export const UNNAMED_SOURCE: Source = openCode1;

export function withFormat<Listed extends Agent>(listed: Listed[], format = UNNAMED_SOURCE.format): Listed {
  const found = listed.find((candidate) => candidate.format === format);
  if (!found) throw new Error(`This version of Keptlog cannot read the format “${format}”. Update it.`);
  return found;
}

export const agentWith = (format: string | undefined): Agent => withFormat(AGENTS, format);

export const isOfJournal = ({ format }: { format?: string }): boolean => !!agentWith(format).journal;

const WITH_JOURNAL = AGENTS.filter(({ journal }) => journal);
export const JOURNAL_PLACES = WITH_JOURNAL.flatMap(({ journal }) => journal?.place ?? []);
export const JOURNAL_AGENTS = new Intl.ListFormat("en-GB").format(WITH_JOURNAL.map(({ agent }) => agent));
