import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Completion } from "../../lib/query/completion";

interface FilterFieldProps {
  field: RefObject<HTMLInputElement | null>;
  value: string;
  isWrong: boolean;
  complete: (text: string, caret: number) => Completion[];
  onInput: (text: string) => void;
  /** Called when the user moves from the field to the rows. */
  onLeave: () => void;
}

export const HINT_ID = "filter-hint";
const LIST_ID = "filter-completions";

/** No completion is selected until an arrow key is pressed, so Enter after a typed filter moves to the rows. */
export function FilterField({ field, value, isWrong, complete, onInput, onLeave }: FilterFieldProps): JSX.Element {
  const [offered, setOffered] = useState<Completion[]>([]);
  const [active, setActive] = useState(-1);
  const [taken, setTaken] = useState<Completion>();
  useLayoutEffect(() => taken && field.current?.setSelectionRange(taken.caret, taken.caret), [taken]);

  function offer(completions: Completion[]): void {
    setOffered(completions);
    setActive(-1);
  }
  function put(text: string, caret: number): void {
    onInput(text);
    offer(complete(text, caret));
  }
  function take(completion: Completion): void {
    put(completion.text, completion.caret);
    setTaken(completion);
  }

  function actionOf({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
    const [first] = offered;
    const chosen = offered[active];
    if (key === "Enter") return chosen ? () => take(chosen) : onLeave;
    if (!first) return key === "ArrowDown" ? onLeave : undefined;
    if (key === "ArrowDown") return () => setActive((active + 1) % offered.length);
    if (key === "ArrowUp") return () => setActive((active < 1 ? offered.length : active) - 1);
    if (key === "Tab" && !shiftKey) return () => take(chosen ?? first);
    return key === "Escape" ? () => offer([]) : undefined;
  }
  function onKeyDown(event: KeyboardEvent): void {
    const act = event.isComposing ? undefined : actionOf(event);
    if (act) event.preventDefault();
    act?.();
  }

  return (
    <div class="grow filter-field">
      <input
        ref={field}
        type="search"
        aria-label="Filter logs"
        placeholder="Filter logs  ( / )"
        title='words  "a phrase"  -not  level:  source:  session:  code:  batch:  since:15m'
        spellcheck={false}
        autocomplete="off"
        aria-autocomplete="list"
        aria-controls={offered.length > 0 ? LIST_ID : undefined}
        aria-activedescendant={offered[active] && `${LIST_ID}-${active}`}
        aria-invalid={isWrong}
        aria-describedby={isWrong ? HINT_ID : undefined}
        value={value}
        onInput={({ currentTarget }) => put(currentTarget.value, currentTarget.selectionStart ?? 0)}
        onKeyDown={onKeyDown}
        onBlur={() => offer([])}
      />
      {offered.length > 0 && (
        <div id={LIST_ID} role="listbox" aria-label="Completions">
          {offered.map((completion, i) => (
            <div
              key={completion.text}
              id={`${LIST_ID}-${i}`}
              class="row"
              role="option"
              tabIndex={-1}
              aria-selected={i === active}
              onMouseDown={(event) => {
                // Keeps the focus in the field.
                event.preventDefault();
                take(completion);
              }}
            >
              <span class="clip">{completion.label}</span>
              <span class="grow clip dim">{completion.note}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
