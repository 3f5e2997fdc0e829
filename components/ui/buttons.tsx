import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Action, isRepeatedClick, useAction, usePress } from "../../lib/view/action";
import { Icon, type IconName } from "./icon";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  pressed?: boolean;
  disabled?: boolean;
}

export function IconButton({ icon, label, onClick, pressed, disabled }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="quiet"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} filled={icon === "star" && pressed} />
    </button>
  );
}

interface CopyButtonProps {
  label: string;
  text: () => string | Promise<string>;
  icon?: IconName;
}

export function CopyButton({ label, text, icon = "copy" }: CopyButtonProps): JSX.Element {
  const [outcome, setOutcome] = useState<"ok" | "error">();
  useEffect(() => {
    const timer = outcome && setTimeout(() => setOutcome(undefined), 1500);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): void =>
    void Promise.resolve(text())
      .then((copied) => navigator.clipboard.writeText(copied))
      .then(
        () => setOutcome("ok"),
        () => setOutcome("error"),
      );
  return (
    <IconButton
      icon={outcome ?? icon}
      label={outcome ? (outcome === "ok" ? "Copied" : "Could not copy") : label}
      onClick={copy}
    />
  );
}

interface ActionButtonProps {
  work: () => Promise<unknown>;
  children: ComponentChildren;
  /** Pass an action to show its outcome elsewhere. Without one, a failure is shown beside the button. */
  action?: Action;
  class?: string;
  title?: string;
  disabled?: boolean;
}

export function ActionButton({ work, children, action: shared, ...rest }: ActionButtonProps): JSX.Element {
  const own = useAction();
  const action = shared ?? own;
  const press = usePress(action, work);
  return (
    <>
      <button type="button" {...rest} aria-busy={action.busy} onClick={(event) => isRepeatedClick(event) || press()}>
        {children}
      </button>
      {own.error && (
        <span class="error break" role="alert">
          {own.error}
        </span>
      )}
    </>
  );
}
