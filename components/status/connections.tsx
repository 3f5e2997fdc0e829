import type { JSX } from "preact";
import type { Health } from "../../lib/connection/health";
import { describeConnection } from "../../lib/settings/connections";
import type { Overview } from "../../lib/status/overview";
import { Icon } from "../ui/icon";

const LOOK = { ok: ["ok", "ok"], down: ["error", "error"], unknown: ["dim", "pending"], off: ["dim", "off"] } as const;

function Light({
  name,
  state,
  word,
  title,
}: {
  name: string;
  state: Health["state"] | "off";
  word: string;
  title?: string;
}): JSX.Element {
  const [tone, icon] = LOOK[state];
  return (
    <span class="tag" data-connection={name.toLowerCase()} data-health={state} title={title}>
      <span class={tone}>
        <Icon name={icon} />
      </span>
      {name} <span class={state === "down" ? "error" : "dim"}>{word}</span>
    </span>
  );
}

const wordFor = ({ state, version }: Health<unknown>): string =>
  state === "ok" ? (version ?? "up") : state === "down" ? "down" : "connecting";

export function Connections({ overview }: { overview: Overview }): JSX.Element {
  const { engines, unpaired, companion, memory, config } = overview;
  const up = engines.filter((engine) => engine.state === "ok");
  const worst =
    engines.find((engine) => engine.state === "down") ??
    engines.find((engine) => engine.state === "unknown") ??
    engines[0];
  const engineWord =
    engines.length > 1
      ? `${up.length} of ${engines.length}`
      : worst
        ? wordFor(worst)
        : unpaired.length > 0
          ? "not paired"
          : "none";
  return (
    <>
      {(!companion || worst || unpaired.length > 0) && (
        <Light
          name="Engine"
          state={worst?.state ?? "off"}
          word={engineWord}
          title={engines.map((engine) => `${engine.url}: ${wordFor(engine)}`).join("\n")}
        />
      )}
      {companion && (
        <Light name="Companion" state={companion.state} word={wordFor({ ...companion, version: undefined })} />
      )}
      <Light
        name="Memory"
        state={config.connection ? memory.state : "off"}
        word={config.connection ? wordFor(memory) : "not connected"}
        title={config.connection ? describeConnection(config.connection) : undefined}
      />
    </>
  );
}
