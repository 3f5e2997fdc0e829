// A stepped background with the companion on, and the agents whose files it follows.
import { onTestFinished } from "vitest";
import { createCompanionRecorder } from "../../lib/recording/companion.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { createFakeHome } from "./companion.ts";
import { createJsonlAgents } from "./jsonl-agents.ts";
import { withMemories } from "./learning.ts";
import { stepped } from "./stepped.ts";

/** `beside` is another install on the same computer. `files` exist before the background starts. */
export async function following({ beside = undefined, isOn = true, files = [], ...options } = {}) {
  const k = withMemories(await stepped({ memory: beside?.memory, installedAt: beside?.now(), ...options }));
  const clock = Object.assign(beside?.clock ?? {}, { now: k.now });
  const home = beside?.home ?? createFakeHome(() => clock.now());
  const agents = beside?.agents ?? createJsonlAgents(home, () => clock.now());
  for (const file of files) home.write(file, file.text);
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const step = createCompanionRecorder(
    k.ctx,
    home.companion(() => k.isOn),
    () => {},
    stop.signal,
  );
  Object.assign(k, agents, {
    clock,
    home,
    agents,
    isOn,
    step,
    async follow() {
      while ((await step()) === 0);
    },
    /** Reads what the agents have written, and delivers all that may go. */
    async deliverAll() {
      await k.follow();
      await k.flush(undefined, 700_000);
    },
    /** The texts that the archives hold of a session. */
    sent: ({ id }) =>
      [...k.memory.sessions.keys()]
        .filter((name) => name.includes(id))
        .flatMap(k.memory.archived)
        .flatMap(({ parts }) => parts.map((part) => part.text ?? `${part.tool_name}: ${part.tool_output}`)),
    /** Every request so far, as one text. */
    requested: () => k.memory.requests.map(({ url, body = "" }) => `${decodeURIComponent(url)} ${body}`).join("\n"),
    alerts: async () => activeAlerts(await readOverview(k.db)),
  });
  await k.follow();
  return k;
}
