import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Standing } from "../../lib/alignment/explain-state";
import { plural } from "../../lib/format/plural";
import { sumCounts } from "../../lib/settings/retention";
import { recorded } from "../../lib/transcript/counts";
import { titleOf } from "../../lib/transcript/records";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useFamily } from "../../lib/view/removal";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";

export function DeleteDialog({
  standing: { session, config },
  onClose,
}: {
  standing: Standing;
  onClose: () => void;
}): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const [onServer, setOnServer] = useState(false);
  const family = useFamily(session.id) ?? [session];
  const counts = sumCounts(family);
  return (
    <Dialog small title="Delete the session" onClose={onClose}>
      <p class="break">
        This removes <strong>{titleOf(session)}</strong> from this browser for good, with{" "}
        {plural(recorded(counts), "message")}
        {family.length > 1 && ` and ${plural(family.length - 1, "subagent session")}`}. OpenCode keeps its own copy.
      </p>
      {counts.pending > 0 && (
        <Notice tone="warn">
          {plural(counts.pending, "message is", "messages are")} still pending, and will never reach memory.
        </Notice>
      )}
      {config.connection && (
        <Check checked={onServer} onChange={setOnServer}>
          Also delete the session on the memory server
        </Check>
      )}
      {config.connection && (
        <p class="dim">
          Memories that the server has extracted from it stay there either way. To choose among them, take the session
          back first.
        </p>
      )}
      {family.some(({ soleCopy }) => soleCopy) && (
        <Notice tone="warn">Its copy of what the server held goes too, with rows that exist nowhere else.</Notice>
      )}
      <div class="row wrap">
        <ActionButton class="danger" action={action} work={() => commands.deleteSession(session.id, onServer)}>
          Delete
        </ActionButton>
        <button type="button" onClick={onClose}>
          Keep it
        </button>
        <Outcome action={action} />
      </div>
    </Dialog>
  );
}
