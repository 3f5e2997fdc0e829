import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Standing } from "../../lib/alignment/explain-state";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";

const DeleteDialog = lazy(async () => (await import("./delete-dialog")).DeleteDialog);

export function DeleteButton({ standing }: { standing: Standing }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton icon="trash" label="Delete the session" onClick={() => setOpen(true)} />
      {open && <DeleteDialog standing={standing} onClose={() => setOpen(false)} />}
    </>
  );
}
