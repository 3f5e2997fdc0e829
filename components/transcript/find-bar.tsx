import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import type { MatchesProps } from "./matches";

/** Loaded lazily. The field itself is not, so that no typed letter is lost while this loads. */
const Matches = lazy(async () => (await import("./matches")).Matches);

interface FindBarProps extends Omit<MatchesProps, "steps"> {
  /** Increases each time that the reader opens the find bar, to focus the field. */
  asked: number;
  onText: (text: string) => void;
  onClose: () => void;
}

export function FindBar({ asked, onText, onClose, ...rest }: FindBarProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [steps, setSteps] = useState(0);
  useLayoutEffect(() => {
    if (asked === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [asked]);
  function onKeyDown({ key, shiftKey }: KeyboardEvent): void {
    if (key === "Enter") setSteps((before) => before + (shiftKey ? -1 : 1));
    if (key === "Escape") onClose();
  }
  return (
    <div class="row bar find">
      <input
        ref={field}
        class="grow"
        type="search"
        aria-label="Find in this session"
        placeholder="Find in this session"
        value={rest.text}
        onInput={(event) => onText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Matches {...rest} steps={steps} />
      <IconButton icon="close" label="Close find" onClick={onClose} />
    </div>
  );
}
