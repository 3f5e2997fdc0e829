import type { JSX } from "preact";
import { backupsOnOffer, offerKeyOf, restoreOffer } from "../../lib/status/backup";
import type { Overview } from "../../lib/status/overview";
import { useCommands } from "../../lib/view/app";
import { RestoreSteps } from "../data/restore-steps";
import { useRestore } from "../data/use-restore";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { useLostFocus } from "../ui/use-lost-focus";

/** Offers the backup that an earlier install has left on this computer. */
export function RestoreOffer({ overview }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const restore = useRestore();
  const offered = backupsOnOffer(overview);
  const [newest] = offered;
  const button = useLostFocus<HTMLButtonElement>(`${newest?.name} ${!restore.checked}`);
  return (
    <>
      {newest && !restore.job.busy && !restore.checked && (
        <Notice tone="info" live>
          <p data-backup-offer>{restoreOffer(overview)?.sentence}</p>
          <div class="row wrap">
            <button ref={button} type="button" class="primary" onClick={() => restore.checkAutomatic(newest)}>
              Restore the backup…
            </button>
            <ActionButton
              title="It stays available under Your data"
              work={() => commands.dismiss(offered.map(offerKeyOf))}
            >
              Start without it
            </ActionButton>
          </div>
        </Notice>
      )}
      <RestoreSteps restore={restore} config={overview.config} />
    </>
  );
}
