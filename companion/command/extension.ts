// Reaches the extension, through the socket of a running companion.

import { connect } from "node:net";
import { errorMessage } from "../../lib/connection/failure";
import type { TerminalReply, TerminalRequests, TerminalStatus } from "../../lib/connection/terminal-protocol";
import { listedCompanions, type RunningCompanion } from "../running";

/** How long a request may take. A minute is longer than the extension takes to give up on a server. */
const TIMEOUT_MS = 60_000;
const OTHER_TIMEOUTS_MS: Partial<Record<keyof TerminalRequests, number>> = { status: 5000, backUp: 600_000 };

/** Nothing listens: the companion has ended, or was killed. */
export class NotRunning extends Error {}

export interface Extension {
  browser: string;
  companion: RunningCompanion;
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

async function send(
  folder: string,
  companion: RunningCompanion,
  ask: keyof TerminalRequests,
  args: unknown[],
): Promise<unknown> {
  const timeoutMs = OTHER_TIMEOUTS_MS[ask] ?? TIMEOUT_MS;
  const reply: TerminalReply = JSON.parse(await exchange(folder, companion, { ask, args }, timeoutMs));
  if ("error" in reply) throw new Error(reply.error);
  return reply.result;
}

async function reach(folder: string, companion: RunningCompanion): Promise<Extension> {
  const ask: Extension["ask"] = async (name, ...args) =>
    (await send(folder, companion, name, args)) as ReturnType<TerminalRequests[typeof name]>;
  return { browser: companion.browser, companion, status: await ask("status"), ask };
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

/** Asks the install that `findExtensions` puts first. Its status is not needed if it is the only one, and takes time. */
export async function askFirstExtension(
  folder: string,
  browser: string | undefined,
  ask: keyof TerminalRequests,
  args: unknown[],
): Promise<unknown> {
  const [only, other] = listedCompanions(folder);
  const companion = other || browser ? (await findExtensions(folder, browser))[0]?.companion : only;
  const notRunning = new NotRunning("Keptlog is not running. Open the browser that has it, or run “keptlog setup”.");
  if (!companion) throw notRunning;
  return send(folder, companion, ask, args).catch((error: unknown) => {
    throw error instanceof NotRunning ? notRunning : error;
  });
}

export const describeChoice = ([chosen, ...others]: Extension[]): string =>
  `Keptlog ${chosen?.status.version} in ${chosen?.browser}` +
  (others.length > 0
    ? `. It also runs in ${others.map(({ browser }) => browser).join(" and ")}: choose with --browser`
    : "");
