// The first-run guide at the top of the settings. Each step ticks itself.
import type { ComponentChildren, JSX } from "preact";
import * as v from "valibot";
import { AGENTS, agentWith } from "../../lib/sources/agents";
import { FIRST_STEPS_KEY, type FirstStep } from "../../lib/status/first-steps";
import type { Overview } from "../../lib/status/overview";
import { recordedAgents } from "../../lib/status/summary";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { usePreference } from "../../lib/view/stored-state";
import { FIREFOX_NEEDS_WINDOW, type WithoutWindow } from "../settings/window-settings";
import { Tick } from "../status/first-steps";
import { ActionButton, IconButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { Advised, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { CompanionHelp, EngineHelp, isFileBasedAgent } from "./agent-help";
import "./first-run.css";

const AGENT_NAMES = [...new Set(AGENTS.map(({ agent }) => agent))].sort();

interface StepProps {
  id: FirstStep["id"] | "window";
  done: boolean;
  title: string;
  children?: ComponentChildren;
}

function Step({ id, done, title, children }: StepProps): JSX.Element {
  return (
    <li data-step={id} data-done={done}>
      <Tick done={done} />
      <div class="stack grow">
        <h3>{title}</h3>
        {children}
      </div>
    </li>
  );
}

function AgentSteps({ overview }: { overview: Overview }): JSX.Element {
  const [answers, setAnswers] = usePreference("agents in use", v.record(v.string(), v.boolean()), {});
  const recorded = recordedAgents(overview);
  const seen = [...overview.unpaired, ...overview.engines].flatMap(({ format }) =>
    format ? agentWith(format).agent : [],
  );
  const used = AGENT_NAMES.filter((name) => recorded.includes(name) || (answers[name] ?? seen.includes(name)));
  const waiting = used.filter((name) => !recorded.includes(name));
  const fileBased = waiting.filter(isFileBasedAgent);
  return (
    <>
      <Step id="agent" done={used.length > 0} title="Which agents do you use?">
        <div class="row wrap agents">
          {AGENT_NAMES.map((name) => (
            <Check
              key={name}
              checked={used.includes(name)}
              disabled={recorded.includes(name)}
              onChange={(isUsed) => setAnswers({ ...answers, [name]: isUsed })}
            >
              {name}
            </Check>
          ))}
        </div>
      </Step>
      <Step
        id="paired"
        done={used.length > 0 && waiting.length === 0}
        title={used.length > 0 && waiting.length === 0 ? "Keptlog records them" : "Let Keptlog record them"}
      >
        {recorded.length > 0 && <p class="dim">Recording {recorded.join(", ")}.</p>}
        {fileBased.length > 0 && <CompanionHelp agents={fileBased} overview={overview} />}
        {waiting.length > fileBased.length && <EngineHelp overview={overview} />}
      </Step>
    </>
  );
}

function WindowStep({ withoutWindow: { isOn, change } }: { withoutWindow: WithoutWindow }): JSX.Element {
  return (
    <Step id="window" done={!!isOn} title={isOn ? "Keptlog goes on with no window open" : "Go on with no window open"}>
      {!isOn && (
        <div class="row wrap">
          <ActionButton work={() => change(true)}>Keep running in the background</ActionButton>
          <span class="dim">Otherwise it pauses when you close the browser, and catches up later.</span>
        </div>
      )}
    </Step>
  );
}

function MemorySteps({ overview, steps }: { overview: Overview; steps: FirstStep[] }): JSX.Element {
  const [server, committed] = ["server", "committed"].map((id) => steps.find((step) => step.id === id));
  return (
    <>
      <Step
        id="server"
        done={!!server?.done}
        title={server?.done ? `${server.note} is connected` : "Add a memory server"}
      >
        {server && !server.done && (
          <div class="advice">
            <Advised advice={server.todo}>
              <a class="button" href="#memory">
                {overview.config.connection ? "See the server" : "Set up memory"}
              </a>
            </Advised>
          </div>
        )}
      </Step>
      <Step id="committed" done={false} title="Commit a first message">
        <p class="dim">
          {committed?.todo.sentence}{" "}
          <PageLink page="sessions" hash="#/">
            Home
          </PageLink>{" "}
          shows each message as pending, and as committed once it has been read back from memory.
        </p>
      </Step>
    </>
  );
}

interface GetStartedProps {
  overview: Overview;
  steps: FirstStep[];
  withoutWindow?: WithoutWindow;
}

export function GetStarted({ overview, steps, withoutWindow }: GetStartedProps): JSX.Element {
  const commands = useCommands();
  const hiding = useAction();
  return (
    <section class="card get-started" aria-label="Get started">
      <div class="stack">
        <div class="row">
          <h2 class="grow">Get started</h2>
          <Outcome action={hiding} />
          <IconButton
            icon="close"
            label="Hide the first steps"
            onClick={() => hiding.run(() => commands.dismiss([FIRST_STEPS_KEY]))}
          />
        </div>
        <p class="dim">
          Keptlog keeps every conversation with your coding agents, delivers it to your memory server once, and shows
          the proof.
        </p>
        <ol class="plain" aria-label="First steps">
          <AgentSteps overview={overview} />
          {withoutWindow?.isOn !== undefined && <WindowStep withoutWindow={withoutWindow} />}
          <MemorySteps overview={overview} steps={steps} />
        </ol>
        {withoutWindow && withoutWindow.isOn === undefined && <p class="dim">{FIREFOX_NEEDS_WINDOW}</p>}
      </div>
    </section>
  );
}
