import type { JSX } from "preact";

interface SegmentsProps<Value extends string> {
  /** Read out for the group, and not shown. */
  label: string;
  options: readonly Value[];
  value: Value;
  nameOf: (option: Value) => string;
  titleOf?: (option: Value) => string;
  onChange: (value: Value) => void;
}

/** A row of buttons of which exactly one is pressed. */
export function Segments<Value extends string>({
  label,
  options,
  value,
  nameOf,
  titleOf,
  onChange,
}: SegmentsProps<Value>): JSX.Element {
  return (
    <fieldset class="segments">
      <legend class="unseen">{label}</legend>
      {options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          title={titleOf?.(option)}
          onClick={() => onChange(option)}
        >
          {nameOf(option)}
        </button>
      ))}
    </fieldset>
  );
}
