import type { JSX } from "preact";
import { FILE_BASED_AGENT_NAMES } from "../../lib/sources/agents";
import { FIRST_STEPS_KEY, type FirstStep } from "../../lib/status/first-steps";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Advised, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { RemedyButton } from "./remedy-button";
import "./status.css";

/** What a step is called until it is done. */
const TASKS: Record<FirstStep["id"], string> = {
  agent: "Connect an agent",
  paired: "Let Keptlog in",
  server: "Add a memory server",
  committed: "Commit a first message",
};

export const Tick = ({ done }: { done: boolean }): JSX.Element => (
  <span class={done ? "ok" : "dim"}>
    <Icon name={done ? "ok" : "ring"} />
    <span class="unseen">{done ? "Done: " : "To do: "}</span>
  </span>
);

export function FirstSteps({ steps }: { steps: FirstStep[] }): JSX.Element | null {
  const commands = useCommands();
  const action = useAction();
  if (steps.length === 0) return null;
  return (
    <section class="first-steps" aria-label="First steps">
      <div class="row">
        <h2 class="grow">First steps</h2>
        <Outcome action={action} />
        <IconButton
          icon="close"
          label="Hide the first steps"
          onClick={() => action.run(() => commands.dismiss([FIRST_STEPS_KEY]))}
        />
      </div>
      <ol class="plain">
        {steps.map(({ id, label, done, note, todo }) => (
          <li key={id} data-step={id} data-done={done}>
            <Tick done={done} />
            <div class="grow">
              <strong>
                {done ? label : TASKS[id]}
                {(!done || note) && ":"}
              </strong>{" "}
              {done ? (
                <span class="dim">{note}</span>
              ) : (
                <Advised advice={todo}>{todo.remedy && <RemedyButton remedy={todo.remedy} />}</Advised>
              )}
              {id === "agent" && !done && (
                <div>
                  <PageLink page="options" hash="#start">
                    Record {FILE_BASED_AGENT_NAMES}
                  </PageLink>
                </div>
              )}
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}
