import type { JSX } from "preact";
import { useAction } from "../../lib/view/action";
import { ActionButton } from "../ui/buttons";
import { Outcome } from "../ui/notice";
import { useDiagnostics } from "./use-diagnostics";

export function Diagnostics(): JSX.Element {
  const action = useAction();
  const report = useDiagnostics();
  return (
    <div class="row wrap">
      <ActionButton action={action} work={async () => navigator.clipboard.writeText(await report())}>
        Copy diagnostics
      </ActionButton>
      <span class="dim">Versions, counts and recent log codes. No transcript text, title, path or key.</span>
      <Outcome action={action} done="Copied" />
    </div>
  );
}
