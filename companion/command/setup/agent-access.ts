// Offers to give agents their memories and history. What they read goes to their model's provider, so this has a
// question of its own, which `--yes` does not answer.

import { existsSync } from "node:fs";
import type { CompanionConfig } from "../../config";
import type { Folders } from "../../folders";
import type { Machine } from "../../install/systems";
import { AGENT_KEYS, AGENT_NAMES, type AgentKey } from "../agents/agent-names";
import { hasPluginRecall } from "../agents/plugin-recall";
import type { Dialogue } from "../dialogue";
import type { Extension } from "../extension";
import { openCodeFolders } from "../other-programs";
import { describeChange, isSettled, makeChange } from "../settings-files/change";
import { changesFor, whyHooksAreOff } from "./agent-settings";
import { findOpenCode } from "./opencode";
import { placeCommand } from "./place-command";
import { poll } from "./poll";

const OFFER = `Keptlog can add memories to your agents' prompts, and let them search their project's earlier sessions.
What they read goes to their model's provider. It is masked, and never from a private project or session.`;

/** Long enough for the companion to restart. */
const RESTART_MS = 10_000;

export interface AccessOptions {
  agents?: boolean;
  yes?: boolean;
  json?: boolean;
}

interface Computer {
  machine: Machine;
  folders: Folders;
  config: CompanionConfig;
  /** The package's folder with the built command. */
  builds: string;
}

/** The agents on this computer, each with the folder of its settings. */
function settingsFolders({ machine, config }: Computer): [AgentKey, string][] {
  return AGENT_KEYS.flatMap((agent): [AgentKey, string][] => {
    if (agent === "opencode") return findOpenCode(machine) ? [[agent, openCodeFolders(machine).config]] : [];
    const folder = config.folders[agent];
    return folder && existsSync(folder) ? [[agent, folder]] : [];
  });
}

async function isWanted(details: string[], { agents, yes, json }: AccessOptions, dialogue: Dialogue): Promise<boolean> {
  const offer = [OFFER, ...details].join("\n");
  if (agents) dialogue.say(`\n${offer}`);
  if (agents || (!yes && !json && (await dialogue.confirm(offer, "Give agents their memories and history?"))))
    return true;
  dialogue.next("To give your agents their memories and history, run: keptlog setup --agents");
  return false;
}

/** Resolves with whether the user has agreed, now or earlier. */
export async function offerAgentAccess(
  computer: Computer,
  options: AccessOptions,
  dialogue: Dialogue,
): Promise<boolean> {
  const { machine, folders, config, builds } = computer;
  const hasAgreed = !!config.hasAgreedToAgents;
  const agents = settingsFolders(computer);
  const changes = agents
    .flatMap(([agent, folder]) => changesFor(agent, folder, machine, folders))
    .filter((one) => !isSettled(one));
  const isAgreed =
    (hasAgreed && changes.length === 0) || (await isWanted(changes.map(describeChange), options, dialogue));
  if (!isAgreed && !hasAgreed) return false;
  placeCommand(machine, folders, builds);
  if (isAgreed && changes.length > 0) {
    const made = changes.filter((change) => makeChange(change, folders.changedSettings, dialogue));
    if (made.length > 0) dialogue.next("Restart the agents that are running, and OpenCode 2's service, to load this.");
  }
  for (const [agent, folder] of agents) {
    const [name, setting] = [AGENT_NAMES[agent], whyHooksAreOff(agent, folder)];
    if (setting) dialogue.next(`${name} gets no memories while its hooks are turned off, by ${setting}.`);
    if (await hasPluginRecall(agent, machine, machine.home).catch(() => false))
      dialogue.next(
        `${name} has OpenViking's plugin, which sends every prompt to the server unmasked. Keptlog adds no memories there until you remove it.`,
      );
  }
  return true;
}

export async function reportAgentAccess(find: () => Promise<Extension[]>, dialogue: Dialogue): Promise<void> {
  const setting = async (): Promise<boolean | undefined> => (await find())[0]?.status.answersAgents;
  const isOn = await poll(setting, (value) => value !== undefined, Date.now() + RESTART_MS);
  if (isOn) dialogue.done("Agents are given their project's memories and history.");
  else
    dialogue.next(
      "Agents' access is turned off in Keptlog's settings, under “What agents get”. Only you can turn it on, there.",
    );
}
