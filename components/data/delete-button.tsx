import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Session } from "../../lib/transcript/session";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";

const DeleteDialog = lazy(async () => (await import("./delete-dialog")).DeleteDialog);

interface DeleteButtonProps {
  label: string;
  /** The sessions to delete. The list is captured when the button is pressed. */
  sessions: Session[];
  connected: boolean;
}

export function DeleteButton({ label, sessions, connected }: DeleteButtonProps): JSX.Element {
  const [chosen, setChosen] = useState<Session[]>();
  return (
    <>
      <IconButton icon="trash" label={label} disabled={sessions.length === 0} onClick={() => setChosen(sessions)} />
      {chosen && <DeleteDialog sessions={chosen} connected={connected} onClose={() => setChosen(undefined)} />}
    </>
  );
}
