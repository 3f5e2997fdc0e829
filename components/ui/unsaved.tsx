import type { JSX } from "preact";
import { Icon } from "./icon";

/** Says that a form shows something other than what is in force. */
export function Unsaved({ onDiscard }: { onDiscard: () => void }): JSX.Element {
  return (
    <>
      <span class="tag warn">
        <Icon name="warn" /> Not saved yet
      </span>
      <button type="button" class="quiet" onClick={onDiscard}>
        Discard
      </button>
    </>
  );
}
