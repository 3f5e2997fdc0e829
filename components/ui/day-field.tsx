import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isDay } from "../../lib/usage/days";

/** On the way to 2026, a browser reports the years 2, 20 and 202. */
const LIMITS = { min: "1970-01-01", max: "9999-12-31" };

interface DayFieldProps {
  label: string;
  /** Empty for no day. */
  value: string;
  /** Called with a whole date, or with an empty text if the field was cleared. */
  onChange: (day: string) => void;
}

/** A date field that leaves alone what is being typed into it. */
export function DayField({ label, value, onChange }: DayFieldProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const show = (): void => void (field.current && (field.current.value = value));
  useLayoutEffect(() => (document.activeElement === field.current ? undefined : show()), [value]);
  function report({ currentTarget: { value: typed, validity } }: { currentTarget: HTMLInputElement }): void {
    if (validity.valid && (isDay(typed) || !typed)) onChange(typed);
  }
  return <input ref={field} type="date" aria-label={label} {...LIMITS} onChange={report} onBlur={show} />;
}
