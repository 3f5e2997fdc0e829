// The take-back and replace actions in a session's panel.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { isPrivate, isProgramSession } from "../../lib/privacy/local";
import { isTakenBack, type Session } from "../../lib/transcript/session";
import { useCommands } from "../../lib/view/app";
import { download } from "../../lib/view/download";
import { isWithdrawalRunning } from "../../lib/withdrawal/model/withdrawal";
import { useFileJob } from "../data/use-file-job";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Outcome } from "../ui/notice";
import { useSavedFileCount } from "./use-review";
import { WithdrawButton } from "./withdraw-dialog";

function ServerCopy({ session: { id, soleCopy, withdrawing } }: { session: Session }): JSX.Element | null {
  const commands = useCommands();
  const job = useFileJob();
  const [asking, setAsking] = useState(false);
  if (useSavedFileCount(id) === 0 || withdrawing) return null;
  const save = (): Promise<void> =>
    job.inWorker((files) => files.exportSavedFiles(id)).then(({ name, file }) => download(name, file));
  return (
    <>
      <p class="dim">Keptlog has a copy of what the server held{soleCopy && ", with rows that exist nowhere else"}.</p>
      <div class="row wrap">
        <ActionButton action={job} work={save}>
          Download the copy
        </ActionButton>
        <button type="button" onClick={() => setAsking(true)}>
          Discard…
        </button>
        <Outcome action={job} />
      </div>
      {asking && (
        <Dialog small title="Discard the copy" onClose={() => setAsking(false)}>
          <p>
            This deletes Keptlog's copy of what the server held, for good
            {soleCopy && ", with the rows that exist nowhere else"}. The transcript stays.
          </p>
          <div class="row wrap">
            <ActionButton class="danger" work={() => commands.discardCopies(id).then(() => setAsking(false))}>
              Discard it
            </ActionButton>
            <button type="button" onClick={() => setAsking(false)}>
              Keep it
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function WithdrawalActions({
  deliveryStatus: { session, config, link },
}: {
  deliveryStatus: DeliveryStatus;
}): JSX.Element {
  const ids = [session.id];
  const disabled = !config.connection || isWithdrawalRunning(session, config.connection.destination);
  const isStillThere = session.counts.committed > 0 && isPrivate(session, config);
  return (
    <>
      {isTakenBack(session) && session.withdrawal?.done && !session.foreignRows && (
        <p>Taken back from the server. It is private now, in your other browsers too.</p>
      )}
      {isStillThere && <p class="warn">What was sent before is still on the server.</p>}
      <div class="row wrap">
        <WithdrawButton
          kind="take back"
          ids={ids}
          disabled={disabled}
          title="Remove it from the server, and make it private"
        >
          {isTakenBack(session) ? "Take back again…" : "Take back…"}
        </WithdrawButton>
        {(link || isTakenBack(session)) && !isProgramSession(session, config) && (
          <WithdrawButton
            kind="replace"
            ids={ids}
            disabled={disabled}
            title="Delete it on the server, and send it by today's rules"
          >
            {isTakenBack(session) ? "Send it after all…" : "Replace…"}
          </WithdrawButton>
        )}
      </div>
      <ServerCopy session={session} />
    </>
  );
}
