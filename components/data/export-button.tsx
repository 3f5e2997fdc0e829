import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SessionId } from "../../lib/transcript/ids";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import type { ExportSelection } from "./use-markdown-export";

const ExportDialog = lazy(async () => (await import("./export-dialog")).ExportDialog);

interface ExportButtonProps extends Omit<ExportSelection, "ids"> {
  label: string;
  /** Returns the sessions to export. It is called when the button is pressed. */
  ids: () => SessionId[] | Promise<SessionId[]>;
}

export function ExportButton({ label, ids, ...rest }: ExportButtonProps): JSX.Element {
  const [chosen, setChosen] = useState<SessionId[]>();
  return (
    <>
      <IconButton
        icon="download"
        label={label}
        onClick={() => void Promise.resolve(ids()).then(setChosen, console.error)}
      />
      {chosen && <ExportDialog choice={{ ...rest, ids: chosen }} onClose={() => setChosen(undefined)} />}
    </>
  );
}
