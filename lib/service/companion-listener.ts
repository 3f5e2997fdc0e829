// Gives the automatic backup and the `keptlog` command their share of the recorder's connection to the companion.

import { errorMessage } from "../connection/failure";
import type { TerminalReply } from "../connection/terminal-protocol";
import type { CompanionListener } from "../recording/companion";
import type { Companion } from "../sources/jsonl/companion-client";
import type { AutomaticBackup } from "./automatic-backup";
import type { ServiceContext } from "./context";

export function createCompanionListener(
  ctx: ServiceContext,
  browser: string,
  backup: AutomaticBackup,
  answer: (request: unknown) => Promise<TerminalReply>,
): CompanionListener {
  async function connect(companion: Companion): Promise<void> {
    const name = await backup.start(companion, browser);
    await companion.ask("listen", { browser, backup: name }).catch((error: unknown) => {
      const message = `The keptlog command cannot reach this browser: ${errorMessage(error)}`;
      if (!companion.gone) ctx.log({ code: "companion.no-socket", message });
    });
  }
  // The recorder reports a connection that has ended.
  const run = (companion: Companion, work: Promise<unknown>): void =>
    void work.catch((error: unknown) => companion.gone || ctx.report(error));
  return {
    onConnect: (companion) => run(companion, connect(companion)),
    onTerminalRequest: (companion, { number, request }) =>
      run(
        companion,
        answer(request).then((reply) => companion.ask("replyToTerminal", number, reply)),
      ),
  };
}
