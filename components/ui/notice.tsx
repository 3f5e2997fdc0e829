import type { ComponentChildren, JSX } from "preact";
import type { Advice } from "../../lib/connection/health";
import type { Action } from "../../lib/view/action";
import { CopyButton } from "./buttons";
import { Icon } from "./icon";

export type Tone = "ok" | "info" | "warn" | "error";

export function Notice({
  tone,
  children,
  live,
}: {
  tone: Tone;
  children: ComponentChildren;
  live?: boolean;
}): JSX.Element {
  return (
    <div class="notice" data-tone={tone} role={live ? "status" : undefined}>
      <Icon name={tone} />
      <div class="stack grow">{children}</div>
    </div>
  );
}

export function Command({ text }: { text: string }): JSX.Element {
  return (
    <span class="command">
      <code>{text}</code>
      <CopyButton label="Copy the command" text={() => text} />
    </span>
  );
}

interface AdviceProps {
  advice: Advice;
  children?: ComponentChildren;
}

export function Advised({ advice, children }: AdviceProps): JSX.Element {
  return (
    <>
      <p>{advice.sentence}</p>
      {advice.command && <Command text={advice.command} />}
      {children}
      {advice.otherwise && (
        <p>
          {advice.otherwise.sentence} <Command text={advice.otherwise.command} />
        </p>
      )}
    </>
  );
}

export const AdviceNotice = ({ tone, ...props }: AdviceProps & { tone: Tone }): JSX.Element => (
  <Notice tone={tone} live>
    <Advised {...props} />
  </Notice>
);

/** Shows how an action ended. */
export function Outcome({ action, done }: { action: Action; done?: string }): JSX.Element | null {
  if (action.error)
    return (
      <span class="error break" role="alert">
        <Icon name="error" /> {action.error}
      </span>
    );
  return action.done && done ? (
    <span class="ok" role="status">
      <Icon name="ok" /> {done}
    </span>
  ) : null;
}
