// Reaches the extension, through the socket of a running companion.

import { connect } from "node:net";
import { errorMessage } from "../../lib/connection/failure";
import type { TerminalReply, TerminalRequests, TerminalStatus } from "../../lib/connection/terminal-protocol";
import { listedCompanions, type RunningCompanion } from "../running";

/** How long each request may take. A minute is longer than the extension takes to give up on a server. */
const TIMEOUTS_MS = { status: 5000, pair: 60_000, checkServer: 60_000, connectServer: 60_000, backUp: 600_000 };

/** Nothing listens: the companion was killed. */
class NotRunning extends Error {}

export interface Extension {
  browser: string;
  /** As of when it was found. */
  status: TerminalStatus;
  ask<Ask extends keyof TerminalRequests>(
    ask: Ask,
    ...args: Parameters<TerminalRequests[Ask]>
  ): Promise<ReturnType<TerminalRequests[Ask]>>;
}

function exchange(folder: string, companion: RunningCompanion, request: object, timeoutMs: number): Promise<string> {
  const { address, token, browser } = companion;
  return new Promise((resolve, reject) => {
    // The address is relative to the folder, and is resolved within the call.
    const before = process.cwd();
    process.chdir(folder);
    const socket = connect({ path: address });
    process.chdir(before);
    let received = "";
    socket.setEncoding("utf8").setTimeout(timeoutMs, () => {
      reject(new Error(`Keptlog in ${browser} does not answer. If this lasts, restart the browser.`));
      socket.destroy();
    });
    socket.on("data", (piece) => (received += piece));
    socket.on("error", (error: NodeJS.ErrnoException) =>
      reject(
        error.code === "EPERM" || error.code === "EACCES"
          ? new Error(
              `Keptlog in ${browser} cannot be reached from here, perhaps because of a sandbox: ${error.message}`,
            )
          : new NotRunning(`Keptlog in ${browser} has stopped: ${errorMessage(error)}`),
      ),
    );
    socket.on("end", () =>
      received.endsWith("\n") ? resolve(received) : reject(new NotRunning(`Keptlog in ${browser} has stopped.`)),
    );
    socket.write(`${JSON.stringify({ token, request })}\n`);
  });
}

async function reach(folder: string, companion: RunningCompanion): Promise<Extension> {
  const ask: Extension["ask"] = async (name, ...args) => {
    const reply: TerminalReply = JSON.parse(await exchange(folder, companion, { ask: name, args }, TIMEOUTS_MS[name]));
    if ("error" in reply) throw new Error(reply.error);
    return reply.result as ReturnType<TerminalRequests[typeof name]>;
  };
  return { browser: companion.browser, status: await ask("status"), ask };
}

const messagesIn = ({ status: { messages } }: Extension): number =>
  messages.pending + messages.committed + messages.local;

/** One that has a memory server comes first, and then the one that has recorded more. */
const byUse = (a: Extension, b: Extension): number =>
  Number(!!b.status.server) - Number(!!a.status.server) ||
  messagesIn(b) - messagesIn(a) ||
  a.browser.localeCompare(b.browser);

/** Two profiles of one browser are told apart by the random end of their backups' names. */
const withDistinctNames = (all: RunningCompanion[]): RunningCompanion[] =>
  all.map((one) =>
    all.some(({ browser, backup }) => browser === one.browser && backup !== one.backup)
      ? { ...one, browser: `${one.browser}-${one.backup.slice(-8)}` }
      : one,
  );

/**
 * The installs that answer, the one to use first. `browser` keeps those whose name contains it. Rejects if one is
 * running, and none answers.
 */
export async function findExtensions(folder: string, browser = ""): Promise<Extension[]> {
  // Each is tried, because an agent's sandbox may hide other processes.
  const companions = withDistinctNames(listedCompanions(folder)).filter((one) =>
    one.browser.toLowerCase().includes(browser.toLowerCase()),
  );
  const results = await Promise.allSettled(companions.map((companion) => reach(folder, companion)));
  const found = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  const failed = results.find((result) => result.status === "rejected" && !(result.reason instanceof NotRunning));
  if (found.length === 0 && failed?.status === "rejected") throw failed.reason;
  return found.sort(byUse);
}

export const describeChoice = ([chosen, ...others]: Extension[]): string =>
  `Keptlog ${chosen?.status.version} in ${chosen?.browser}` +
  (others.length > 0
    ? `. It also runs in ${others.map(({ browser }) => browser).join(" and ")}: choose with --browser`
    : "");
