import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Session } from "../../lib/transcript/session";
import { IconButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";

const ContinueDialog = lazy(async () => (await import("./continue-dialog")).ContinueDialog);

export function ContinueButton({ session }: { session: Session }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <IconButton icon="continue" label="Continue in another agent…" onClick={() => setIsOpen(true)} />
      {isOpen && <ContinueDialog session={session} onClose={() => setIsOpen(false)} />}
    </>
  );
}
