// `keptlog setup`. Each step first looks at what is there, so running it again changes nothing, or updates.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type CompanionConfig, VERSION } from "../../config";
import { type Folders, foldersBeside } from "../../folders";
import { homesOf } from "../../homes";
import { earlierConfig } from "../../install/install";
import { companionFolderOn, type Machine, thisMachine } from "../../install/systems";
import { isAlive, runningCompanions } from "../../running";
import { type Dialogue, startDialogue } from "../dialogue";
import { describeChoice, type Extension, findExtensions } from "../extension";
import { type AccessOptions, offerAgentAccess, reportAgentAccess } from "./agent-access";
import { startStep, updateSteps } from "./browser-step";
import { findBrowsers, sandboxedBrowsers } from "./browsers";
import { installFiles } from "./install-files";
import { connectServer } from "./memory-server";
import { findOpenCode, OPENCODE, pairOpenCode } from "./opencode";
import { placeCommand } from "./place-command";
import { offerToStopCapture, pluginChanges, warnOfOverride } from "./plugin-capture";
import { poll } from "./poll";

export interface SetupOptions extends AccessOptions {
  browser?: string;
  profile?: string[];
}

const USER_MS = 15 * 60_000;
/** Long enough for a companion to restart, or for the extension to try a new connection. */
const SETTLE_MS = 10_000;

function findAgents(machine: Machine, config: CompanionConfig): { agent: string; name: string; folder: string }[] {
  const openCode = findOpenCode(machine);
  return [
    ...homesOf(config)
      .filter(({ root }) => existsSync(root))
      .map(({ agent, label = agent, root }) => ({ agent, name: label, folder: root })),
    ...(openCode ? [{ agent: OPENCODE, name: OPENCODE, folder: openCode }] : []),
  ];
}

function warnOfSandboxes(machine: Machine, dialogue: Dialogue): void {
  for (const name of sandboxedBrowsers(machine))
    dialogue.next(`${name} cannot start the companion. Use another browser, or import your transcripts there.`);
  if (machine.env.WSL_DISTRO_NAME)
    dialogue.next("If your browser runs in Windows, run “keptlog setup” there instead. It finds the agents in WSL.");
}

/** The steps that need the extension. */
async function connectAll(
  { machine, folders, config }: { machine: Machine; folders: Folders; config: CompanionConfig },
  extension: Extension,
  dialogue: Dialogue,
  waitUntil: number,
): Promise<void> {
  const isPaired = await pairOpenCode(machine, extension, dialogue);
  const isConnected = await connectServer(machine, extension, dialogue, waitUntil);
  const expected = findAgents(machine, config).flatMap(({ agent }) => (agent !== OPENCODE || isPaired ? agent : []));
  const status = await poll(
    () => extension.ask("status"),
    ({ recording, server }) => expected.every((agent) => recording.includes(agent)) && !server?.isConnecting,
    Date.now() + SETTLE_MS,
  );
  if (status.recording.length > 0) dialogue.done(`Recording ${status.recording.join(", ")}.`);
  if (status.backup) dialogue.done(`A backup is kept in ${status.backup.folder}`);
  const changes = pluginChanges(machine, config);
  await offerToStopCapture(changes, isConnected ? status : undefined, folders.changedSettings, dialogue);
  warnOfOverride(machine, config, dialogue);
}

export async function setup(options: SetupOptions): Promise<number> {
  const [machine, dialogue] = [thisMachine(), startDialogue(options)];
  const folders = foldersBeside(companionFolderOn(machine));
  const profiles = (options.profile ?? []).map((folder) => resolve(folder));
  const remembered = earlierConfig(machine)?.profiles.filter((folder) => existsSync(folder)) ?? [];
  const browsers = findBrowsers(machine, [...profiles, ...remembered]);
  const missing = profiles.filter((folder) => !existsSync(folder));
  // The build puts the extensions beside the command's own files.
  const builds = dirname(fileURLToPath(import.meta.url));
  const wereRunning = runningCompanions(folders.running);
  const files = installFiles(machine, folders, builds, browsers, !!options.agents);
  const { config, restarts } = files.companion;

  const [agents, browserNames] = [
    findAgents(machine, config),
    [...new Set(browsers.flatMap(({ name, folder }) => (missing.includes(folder) ? [] : name)))],
  ];
  for (const { name, folder } of agents) dialogue.done(`Found ${name}, in ${folder}`);
  if (agents.length === 0) dialogue.next("No agent was found. Claude Code and Codex are recorded once you use them.");
  if (browserNames.length > 0) dialogue.done(`Found ${browserNames.join(", ")}.`);
  for (const folder of missing)
    dialogue.next(`${folder} did not exist, and was made. Check that your browser uses that folder.`);
  dialogue.done(
    files.isChanged
      ? `Installed Keptlog ${VERSION} in ${files.extension}, and its companion in ${folders.companion}`
      : `Keptlog ${VERSION} and its companion are up to date.`,
  );
  const computer = { machine, folders, config, builds };
  if (config.hasAgreedToAgents) placeCommand(machine, folders, builds);
  if (options.agents) await offerAgentAccess(computer, options, dialogue);
  warnOfSandboxes(machine, dialogue);
  for (const step of updateSteps(browsers, files, folders)) dialogue.next(step);

  const find = (until: number): Promise<Extension[]> =>
    poll(
      () => findExtensions(folders.running, options.browser),
      (some) => some.length > 0,
      until,
    );
  const isRestarting = restarts && wereRunning.length > 0;
  if (isRestarting)
    await poll(
      () => wereRunning.some(({ pid }) => isAlive(pid)),
      (isOld) => !isOld,
      Date.now() + SETTLE_MS,
    );
  let found = await find(isRestarting ? Date.now() + SETTLE_MS : 0);
  // A script is not kept waiting for the user, unless the user has to act before anything else can be done.
  const isAttended = !options.json && (found.length === 0 || process.stdin.isTTY);
  const waitUntil = isAttended ? Date.now() + USER_MS : 0;
  if (found.length === 0) {
    dialogue.next(startStep(browsers, files, folders));
    dialogue.say("\nWaiting for the browser. Ctrl+C stops, and “keptlog setup” goes on later.");
    found = await find(waitUntil);
  } else if (found.length <= browsers.filter(({ installs }) => installs.length > 0).length) {
    // Those that answer are accounted for, so a browser that the user has named does not have Keptlog yet.
    const added = browsers.filter(({ folder, installs }) => profiles.includes(folder) && installs.length === 0);
    if (added.length > 0) dialogue.next(startStep(added, files, folders));
  }
  const [extension] = found;
  if (extension) {
    dialogue.done(`${describeChoice(found)}${found.length > 1 ? "" : " answers"}.`);
    await connectAll(computer, extension, dialogue, waitUntil);
  } else if (options.json) dialogue.next("Then run “keptlog setup” again, to connect your agents and memory server.");
  else dialogue.failed("The extension has not answered. Run “keptlog setup” again when the browser has it.");
  const hasAgreed = !!options.agents || (await offerAgentAccess(computer, options, dialogue));
  // The companion restarts, and tells the extension.
  if (hasAgreed && !config.hasAgreedToAgents) installFiles(machine, folders, builds, browsers, true);
  if (extension && hasAgreed) await reportAgentAccess(() => findExtensions(folders.running, options.browser), dialogue);
  if (extension) dialogue.say("\n“keptlog status” says at any time whether all is well.");
  return dialogue.end({
    extension: files.extension,
    firefoxPackage: folders.firefoxPackage,
    agents: agents.map(({ name, folder }) => ({ name, folder })),
    browsers: browserNames,
    running: !!extension,
    browser: extension?.browser,
  });
}
