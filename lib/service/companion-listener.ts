// Gives the automatic backup, the briefs and the `keptlog` command their share of the recorder's connection to the companion.

import { errorMessage } from "../connection/failure";
import type { TerminalReply } from "../connection/terminal-protocol";
import type { StartJob } from "../jobs/scheduler";
import { removeWithheldBriefs } from "../recall/brief-files";
import type { CompanionListener } from "../recording/companion";
import type { Companion } from "../sources/jsonl/companion-client";
import { readConfig } from "../store/core/meta";
import type { AutomaticBackup } from "./automatic-backup";
import { saveSettings } from "./change-settings";
import type { ServiceContext } from "./context";
import type { ConnectedCompanion } from "./terminal/agent-requests";

export function createCompanionListener(
  ctx: ServiceContext,
  browser: string,
  backup: AutomaticBackup,
  start: StartJob,
  answer: (request: unknown) => Promise<TerminalReply>,
): CompanionListener & ConnectedCompanion {
  let current: Parameters<CompanionListener["onConnect"]>[0] | undefined;
  const wakeBriefs = start({
    step: () => removeWithheldBriefs(ctx, current?.companion.gone ? undefined : current?.companion),
    wakesOn: ["sessions", "meta.config"],
    spacingMs: 1000,
  });

  async function connect(companion: Companion, isAgreed: boolean): Promise<void> {
    // The setup's question counts only until the user has chosen in the browser, since an agent could run the setup.
    if (isAgreed && (await readConfig(ctx.db)).settings.answersAgents === undefined)
      await saveSettings(ctx, { answersAgents: true });
    const name = await backup.start(companion, browser);
    await companion.ask("listen", { browser, backup: name }).catch((error: unknown) => {
      const message = `The keptlog command cannot reach this browser: ${errorMessage(error)}`;
      if (!companion.gone) ctx.log({ code: "companion.no-socket", message });
    });
  }
  function connected(): NonNullable<typeof current> {
    if (!current || current.companion.gone)
      throw new Error("This needs the companion, which is not running. To install it, run “keptlog setup”.");
    return current;
  }
  // The recorder reports a connection that has ended.
  const run = (companion: Companion, work: Promise<unknown>): void =>
    void work.catch((error: unknown) => companion.gone || ctx.report(error));
  return {
    companion: () => connected().companion,
    locate: (folder) => connected().locate([folder]),
    onConnect(connection) {
      current = connection;
      wakeBriefs();
      run(connection.companion, connect(connection.companion, connection.hasAgreedToAgents));
    },
    onTerminalRequest: (companion, { number, request }) =>
      run(
        companion,
        answer(request).then((reply) => companion.ask("replyToTerminal", number, reply)),
      ),
  };
}
