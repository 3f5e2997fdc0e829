import type { JSX } from "preact";
import type { Action } from "../../lib/view/action";
import { Outcome } from "./notice";
import { Unsaved } from "./unsaved";

interface SaveRowProps {
  label: string;
  action: Action;
  isEdited: boolean;
  onDiscard: () => void;
}

/** A form's submit button, and whether what the form shows is saved. */
export function SaveRow({ label, action, isEdited, onDiscard }: SaveRowProps): JSX.Element {
  return (
    <div class="row wrap">
      <button type="submit" class={isEdited ? "primary" : ""} aria-busy={action.busy}>
        {label}
      </button>
      {isEdited && <Unsaved onDiscard={onDiscard} />}
      <Outcome action={action} done={isEdited ? undefined : "Saved"} />
    </div>
  );
}
