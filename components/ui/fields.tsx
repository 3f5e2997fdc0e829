import type { ComponentChildren, JSX } from "preact";
import { type Action, isRepeatedClick, usePress } from "../../lib/view/action";

interface FieldProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
  type?: "text" | "password";
  placeholder?: string;
  /** Takes the spare width of its row. */
  wide?: boolean;
  rows?: number;
}

export function Field({ label, value, onInput, type = "text", placeholder, wide, rows }: FieldProps): JSX.Element {
  const common = { value, placeholder, spellcheck: false, autocomplete: "off" };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control
    <label class={wide ? "field grow" : "field"}>
      <span>{label}</span>
      {rows ? (
        <textarea {...common} rows={rows} onInput={(event) => onInput(event.currentTarget.value)} />
      ) : type === "password" ? (
        <input {...common} type="password" onInput={(event) => onInput(event.currentTarget.value)} />
      ) : (
        <input {...common} type="text" onInput={(event) => onInput(event.currentTarget.value)} />
      )}
    </label>
  );
}

export function Check({
  checked,
  disabled,
  onChange,
  children,
}: {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="row">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span class="break">{children}</span>
    </label>
  );
}

interface FormProps {
  action: Action;
  work: () => Promise<unknown>;
  children: ComponentChildren;
}

/** Submitting the form runs `work`, once, however often it is submitted meanwhile. */
export function Form({ action, work, children }: FormProps): JSX.Element {
  const press = usePress(action, work);
  function submit(event: Event): void {
    event.preventDefault();
    press();
  }
  function ignoreRepeat(event: MouseEvent): void {
    const isOnSubmit = event.target instanceof Element && event.target.closest("[type=submit]");
    if (isOnSubmit && isRepeatedClick(event)) event.preventDefault();
  }
  return (
    <form class="stack" onSubmit={submit} onClickCapture={ignoreRepeat}>
      {children}
    </form>
  );
}
