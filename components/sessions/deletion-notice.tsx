import type { JSX } from "preact";
import { deletionVerdict } from "../../lib/status/progress";
import { useCommands } from "../../lib/view/app";
import { useOverview } from "../../lib/view/status";
import { ActionButton } from "../ui/buttons";

/** The top bar has room only for the worst problem, so the list says itself that it is being deleted from. */
export function DeletionNotice(): JSX.Element | null {
  const commands = useCommands();
  const progress = useOverview()?.deletion;
  if (!progress) return null;
  return (
    <div class="row">
      <span class={progress.failure && "warn"}>{deletionVerdict(progress).sentence}</span>
      <ActionButton work={() => commands.stopDeleting()}>Stop</ActionButton>
    </div>
  );
}
