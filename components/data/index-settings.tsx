import type { JSX } from "preact";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { IndexProgress } from "../usage/index-progress";
import { useIsCatchingUp } from "../usage/use-usage";

export function IndexSettings(): JSX.Element {
  const commands = useCommands();
  const isCatchingUp = useIsCatchingUp();
  return (
    <div class="row wrap">
      <p class="grow dim" role="status">
        Search and usage read from an index that is made from your messages.{" "}
        {isCatchingUp !== undefined &&
          (isCatchingUp ? "It is being built, and search is slower meanwhile." : "It is up to date.")}
      </p>
      {isCatchingUp && <IndexProgress />}
      <ActionButton work={() => commands.rebuildIndex()}>Rebuild the index</ActionButton>
    </div>
  );
}
