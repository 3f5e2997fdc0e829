// Gives the command that starts another agent with a session's brief. The command names the brief's file, and has none
// of its text.

import type { Continuation } from "../connection/agent-protocol";
import { commandIn } from "../format/shell";
import { AGENT_NAMES, agentKeyValue, agentsMeantBy } from "../search/query";
import { AGENTS } from "../sources/agents";
import type { Companion } from "../sources/jsonl/companion-client";
import { promptForBrief } from "../transcript/brief-file";
import type { Session } from "../transcript/session";
import type { Reply } from "./answer";
import { briefOf } from "./brief";
import { saveBriefFile } from "./brief-files";
import { Refusal, type Scope } from "./scope";

function startOf(typed: string): string[] {
  const [name, other] = agentsMeantBy(typed);
  const start = AGENTS.find(({ agent }) => agent === name)?.start;
  if (!start || other) throw new Refusal(`Choose the agent: ${AGENT_NAMES.map(agentKeyValue).join(", ")}.`);
  return start;
}

export async function continueIn(
  scope: Scope,
  companion: Companion,
  session: Session,
  agent: string,
): Promise<Reply<Continuation> & { brief: string }> {
  const start = startOf(agent);
  const { result, given } = await briefOf(scope, session);
  const file = await saveBriefFile(scope.ctx, companion, session.id, `${result.text}\n`);
  const command = commandIn(session.directory, start, promptForBrief(file));
  return { result: { command, file, session: session.id }, given, brief: result.text };
}
