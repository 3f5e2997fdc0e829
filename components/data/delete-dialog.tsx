import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { sumCounts } from "../../lib/data/model/retention";
import { plural } from "../../lib/format/plural";
import { recordedCount } from "../../lib/transcript/counts";
import { type Session, titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { useFamilies } from "./use-removal";

/** More sessions than this are deleted in the background. */
const MAX_DELETED_AT_ONCE = 10;

interface DeleteDialogProps {
  sessions: Session[];
  connected: boolean;
  onClose: () => void;
}

export function DeleteDialog({ sessions, connected, onClose }: DeleteDialogProps): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const [onServer, setOnServer] = useState(false);
  const family = useFamilies(sessions.map(({ id }) => id)) ?? sessions;
  const [only] = sessions.length === 1 ? sessions : [];
  const subagents = family.length - sessions.length;
  const counts = sumCounts(family);
  async function remove(): Promise<void> {
    const ids = sessions.map(({ id }) => id);
    if (ids.length > MAX_DELETED_AT_ONCE) await commands.startDeleting(ids, onServer);
    else for (const id of ids) await commands.deleteSession(id, onServer);
    onClose();
  }
  return (
    <Dialog
      small
      title={only ? "Delete the session" : `Delete ${plural(sessions.length, "session")}`}
      onClose={onClose}
    >
      <p class="break">
        This removes <strong>{only ? titleOf(only) : plural(sessions.length, "session")}</strong> from this browser for
        good, with {plural(recordedCount(counts), "message")}
        {subagents > 0 && ` and ${plural(subagents, "subagent session")}`}. Forks lose their copy of them. The agent's
        own files are not touched.
      </p>
      {counts.pending > 0 && (
        <Notice tone="warn">
          {plural(counts.pending, "message is", "messages are")} still pending, and will never reach memory.
        </Notice>
      )}
      {!onServer && family.some(({ foreignRows }) => foreignRows) && (
        <Notice tone="warn">
          The memory server holds private text that something else has sent. If you delete only here, that stays, and
          Keptlog can no longer remove it.
        </Notice>
      )}
      {connected && (
        <Check checked={onServer} onChange={setOnServer}>
          Also delete {only ? "the session" : "them"} on the memory server
        </Check>
      )}
      {connected && (
        <p class="dim">
          Memories that the server has extracted from it stay there either way. To choose among them, take the session
          back first.
        </p>
      )}
      {family.some(({ soleCopy }) => soleCopy) && (
        <Notice tone="warn">Its copy of what the server held goes too, with rows that exist nowhere else.</Notice>
      )}
      <div class="row wrap">
        <ActionButton class="danger" action={action} work={remove}>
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
