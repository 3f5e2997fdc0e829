import type { JSX } from "preact";
import { LABELS } from "../../lib/settings/labels";
import type { Settings } from "../../lib/settings/settings";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";

/** The user's answers about who writes the prompts in each unknown wrapper. */
export function WrapperSettings({ wrappers }: Pick<Settings, "wrappers">): JSX.Element | null {
  const commands = useCommands();
  if (wrappers.length === 0) return null;
  return (
    <>
      <h3>{LABELS.wrappers}</h3>
      <ul class="plain stack" aria-label={LABELS.wrappers}>
        {wrappers.map(({ name, isTyped }) => (
          <li key={name} class="row wrap">
            <code class="break">{name}</code>
            <span class="dim">{isTyped ? "typed by you, and sent" : "written by a program, and not sent"}</span>
            <ActionButton work={() => commands.decideWrapper(name)}>Ask me again</ActionButton>
          </li>
        ))}
      </ul>
    </>
  );
}
