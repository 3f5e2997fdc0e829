import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SessionId } from "../../lib/transcript/ids";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";

const ExportDialog = lazy(async () => (await import("./export-dialog")).ExportDialog);

/** The sessions are those of the moment when it is pressed. */
export function ExportButton({ label, ids }: { label: string; ids: () => SessionId[] }): JSX.Element {
  const [chosen, setChosen] = useState<SessionId[]>();
  return (
    <>
      <IconButton icon="download" label={label} onClick={() => setChosen(ids())} />
      {chosen && <ExportDialog ids={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}
