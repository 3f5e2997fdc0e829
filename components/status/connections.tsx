import type { JSX } from "preact";
import type { CompanionStatus } from "../../lib/connection/companion-status";
import type { Health } from "../../lib/connection/health";
import { describeConnection } from "../../lib/settings/connections";
import { agentWith, FILE_BASED_AGENT_NAMES } from "../../lib/sources/agents";
import type { Overview } from "../../lib/status/overview";
import { Icon } from "../ui/icon";

const LOOK = { ok: ["ok", "ok"], down: ["warn", "warn"], unknown: ["dim", "pending"], off: ["dim", "off"] } as const;

interface Connection {
  kind: "engine" | "companion" | "memory";
  name: string;
  state: Health["state"] | "off";
  words: string;
  title?: string;
}

function describeHealth({ state, version, problem = "unreachable" }: Health<string>): string {
  if (state !== "down") return state === "ok" ? (version ?? "connected") : "connecting";
  return problem === "unreachable" ? "is not running" : "cannot be used";
}

function ofEngines({ engines, unpaired, companion }: Overview): Connection[] {
  const worst =
    engines.find(({ state }) => state === "down") ?? engines.find(({ state }) => state === "unknown") ?? engines[0];
  if (!worst && companion && unpaired.length === 0) return [];
  const name = agentWith((worst ?? unpaired[0])?.format).agent;
  if (!worst)
    return [{ kind: "engine", name, state: "off", words: unpaired.length > 0 ? "is not paired" : "is not set up" }];
  const running = engines.filter(({ state }) => state === "ok").length;
  const words = engines.length > 1 ? `${running} of ${engines.length}` : describeHealth(worst);
  const title = engines.map((engine) => `${engine.url} ${describeHealth(engine)}`).join("\n");
  return [{ kind: "engine", name, state: worst.state, words, title }];
}

function ofCompanion({ state, folders = [] }: CompanionStatus): Connection[] {
  const found = state === "ok" ? folders.filter(({ exists }) => exists) : [];
  if (found.length > 0)
    return found.map(({ format, folder }) => ({
      kind: "companion",
      name: agentWith(format).agent,
      state,
      words: "recorded",
      title: folder,
    }));
  const words = { ok: "not found", down: "not recorded", unknown: "connecting" }[state];
  return [{ kind: "companion", name: FILE_BASED_AGENT_NAMES, state: state === "ok" ? "off" : state, words }];
}

const ofMemory = ({ config: { connection }, memory }: Overview): Connection =>
  connection
    ? {
        kind: "memory",
        name: "Memory",
        state: memory.state,
        words: describeHealth(memory),
        title: describeConnection(connection),
      }
    : { kind: "memory", name: "Memory", state: "off", words: "not connected" };

/** Each agent and the memory server, by name. */
export function Connections({ overview }: { overview: Overview }): JSX.Element {
  const all = [
    ...ofEngines(overview),
    ...(overview.companion ? ofCompanion(overview.companion) : []),
    ofMemory(overview),
  ];
  return (
    <>
      {all.map(({ kind, name, state, words, title }) => (
        <span key={name} class="tag" data-connection={kind} data-health={state} title={title}>
          <span class={LOOK[state][0]}>
            <Icon name={LOOK[state][1]} />
          </span>
          {name} <span class={state === "down" ? "warn" : "dim"}>{words}</span>
        </span>
      ))}
    </>
  );
}
