// Answers the `keptlog` command. `lib/connection/terminal-protocol.ts` says what may be on this list.

import * as v from "valibot";
import { errorMessage } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { TerminalReply, TerminalStatus } from "../../connection/terminal-protocol";
import { isLoopback, parsePairingLink } from "../../settings/address";
import { terminalStatus } from "../../status/terminal";
import { countBackupTasks } from "../../store/backup/queue";
import { readOverview } from "../../store/status/overview";
import type { Commands } from "../commands/types";
import type { ServiceContext } from "../context";
import type { CompanionHost } from "../host";
import type { AgentHandler } from "./agent-requests";
import { isAgentRequest } from "./agent-schema";
import { checkServer, connectServer } from "./connect-server";

// The key is required, because the stored one would be used without it.
const LoginSchema = v.strictObject({ url: v.string(), key: v.string(), account: v.string(), user: v.string() });

const RequestSchema = v.variant("ask", [
  v.object({ ask: v.picklist(["status", "backUp"]), args: v.strictTuple([]) }),
  v.object({ ask: v.literal("pair"), args: v.strictTuple([v.string()]) }),
  v.object({ ask: v.picklist(["checkServer", "connectServer"]), args: v.strictTuple([LoginSchema]) }),
]);

export interface TerminalContext extends Pick<CompanionHost, "origin" | "version"> {
  ctx: ServiceContext;
  commands: Commands;
  agents: AgentHandler;
  storageProblem(): string | undefined;
}

async function readStatus({ ctx, origin, version, storageProblem }: TerminalContext): Promise<TerminalStatus> {
  const [overview, backupTasks, masker] = await Promise.all([
    readOverview(ctx.db),
    countBackupTasks(ctx.db),
    ctx.masker(),
  ]);
  return terminalStatus(
    { ...overview, storageProblem: storageProblem() },
    { version, origin, backupTasks },
    masker.text,
  );
}

async function perform(terminal: TerminalContext, request: v.InferOutput<typeof RequestSchema>): Promise<unknown> {
  const { ctx, commands, origin } = terminal;
  switch (request.ask) {
    case "status":
      return readStatus(terminal);
    case "backUp":
      return commands.updateBackup();
    case "pair":
      if (!isLoopback(parsePairingLink(request.args[0]).url))
        throw new Error("An agent on another computer can be paired only in Keptlog's settings.");
      return commands.pair(request.args[0]);
    case "checkServer":
      return checkServer(ctx, commands, origin, request.args[0]);
    case "connectServer":
      // Otherwise the second of two requests could replace the server of the first.
      return ctx.lock("terminal", () => connectServer(ctx, commands, origin, request.args[0]));
  }
}

export async function answerTerminal(terminal: TerminalContext, request: unknown): Promise<TerminalReply> {
  try {
    if (isAgentRequest(field(request, "ask"))) return { result: await terminal.agents.answer(request) };
    const parsed = v.safeParse(RequestSchema, request);
    if (!parsed.success)
      return { error: "Keptlog does not know that request. If the command is newer, reload the extension." };
    return { result: await perform(terminal, parsed.output) };
  } catch (error) {
    return { error: errorMessage(error) };
  }
}
