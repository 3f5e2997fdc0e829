// Shows the problems in the memory server's vault. Nothing is removed until the user has seen what would be lost.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isStoredTwice, type VaultFinding } from "../../lib/delivery/model/vault";
import { plural } from "../../lib/format/plural";
import type { Overview } from "../../lib/status/overview";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/notice";

function Finding({ finding }: { finding: VaultFinding }): JSX.Element {
  const commands = useCommands();
  const [cost, setCost] = useState<string[]>();
  const { key, word, fields } = finding;
  const what = word ? `the word “${word}”` : "this value";
  return (
    <Notice tone={isStoredTwice(finding) ? "error" : "warn"} live>
      <p class="break">
        {word
          ? `The server took the word “${word}” for a secret. It now blanks that word in every message, before memories are extracted.`
          : `The server's vault holds one value more than once, under ${fields.map(({ owner }) => owner).join(", ")}.`}
        {isStoredTwice(finding) && " It rejects every message that contains it, since it is stored twice."}
      </p>
      <div class="row wrap">
        <ActionButton work={() => commands.previewVaultRepair(key).then(setCost)}>Remove from the vault…</ActionButton>
        <ActionButton work={() => commands.dismissVault(key)}>Leave it</ActionButton>
      </div>
      {cost && (
        <Dialog small title="Remove from the vault?" onClose={() => setCost(undefined)}>
          <p>
            {cost.length > 0
              ? `On the server, ${plural(cost.length, "session")} will show a placeholder for ${what} from then on. Their copies in this browser stay whole.`
              : "No session on the server would lose text."}
          </p>
          <ul class="plain choices break">
            {cost.map((name) => (
              <li key={name}>{name}</li>
            ))}
          </ul>
          <p class="dim">
            {word
              ? "Keptlog will mask the word only where the server would take it again, as after “password:”."
              : "One copy stays, so the server goes on hiding the value."}
          </p>
          <div class="row wrap">
            <ActionButton class="danger" work={() => commands.repairVault(key)}>
              Remove it
            </ActionButton>
            <button type="button" onClick={() => setCost(undefined)}>
              Not now
            </button>
          </div>
        </Dialog>
      )}
    </Notice>
  );
}

export function VaultFindings({ overview: { vault, postponed } }: { overview: Overview }): JSX.Element {
  const shown = vault.filter(
    (finding) => !finding.dismissed || (isStoredTwice(finding) && postponed.some(({ failure }) => failure?.jammed)),
  );
  return (
    <>
      {shown.map((finding) => (
        <Finding key={finding.key} finding={finding} />
      ))}
    </>
  );
}
