import type { ComponentChildren, JSX } from "preact";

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
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="row">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span class="break">{children}</span>
    </label>
  );
}

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ComponentChildren }): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class="stack" onSubmit={submit}>
      {children}
    </form>
  );
}
