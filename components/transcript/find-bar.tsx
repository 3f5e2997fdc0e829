import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { number } from "../../lib/format/units";
import type { Session } from "../../lib/transcript/records";
import { useFind } from "../../lib/view/worker";
import { IconButton } from "../ui/buttons";

interface FindBarProps {
  session: Session;
  text: string;
  /** Rises each time that the reader asks to type here. */
  asked: number;
  currentId: string | undefined;
  onText: (text: string) => void;
  onGo: (id: string) => void;
  onClose: () => void;
}

export function FindBar({ session, text, asked, currentId, onText, onGo, onClose }: FindBarProps): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const places = useFind(session.id, text, session.savedAt);
  const index = places?.findIndex(({ id }) => id === currentId) ?? -1;
  function step(by: number): void {
    const next = places?.at((index + by) % places.length);
    if (next) onGo(next.id);
  }
  useLayoutEffect(() => {
    if (asked === 0) return;
    field.current?.focus();
    field.current?.select();
  }, [asked]);
  useEffect(() => {
    if (index < 0) step(1);
  }, [text, places === undefined]);
  function onKeyDown({ key, shiftKey }: KeyboardEvent): void {
    if (key === "Enter") step(shiftKey ? -1 : 1);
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
        value={text}
        onInput={(event) => onText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <span class="dim" role="status">
        {!text.trim()
          ? ""
          : !places
            ? "Looking…"
            : places.length === 0
              ? "No match"
              : `${number(index + 1)} of ${number(places.length)}`}
      </span>
      <IconButton icon="up" label="Previous match" disabled={!places?.length} onClick={() => step(-1)} />
      <IconButton icon="down" label="Next match" disabled={!places?.length} onClick={() => step(1)} />
      <IconButton icon="close" label="Close find" onClick={onClose} />
    </div>
  );
}
