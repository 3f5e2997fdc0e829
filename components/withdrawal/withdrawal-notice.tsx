// Shows the progress of a session's take-back or replacement.

import type { JSX } from "preact";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import type { WithdrawalJob } from "../../lib/transcript/withdrawal";
import { useCommands } from "../../lib/view/app";
import { canCancel } from "../../lib/withdrawal/model/withdrawal";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { WithdrawButton } from "./withdraw-dialog";

function describeStep(
  { step, kind, unanswered, failure, ending }: WithdrawalJob,
  { memory, config }: DeliveryStatus,
): string {
  if (memory.state === "down") return "it goes on when the memory server is back";
  if (failure) return `a step failed, and is tried again. ${failure.replace(/\.$/, "")}`;
  if (ending) return "stopping";
  if (kind === "replace" && config.settings.paused && step !== "removing") return "it goes on when you resume delivery";
  if (step === "asked") return "waiting for its turn on the server";
  if (step === "announced") return "waiting for what is under way there, and copying its archives";
  if (step === "sending") return "sending it again";
  return unanswered ? "removing it, and waiting for any request that went unanswered" : "removing it";
}

export function WithdrawalNotice({ deliveryStatus }: { deliveryStatus: DeliveryStatus }): JSX.Element | null {
  const commands = useCommands();
  const { id, withdrawal, withdrawing: job } = deliveryStatus.session;
  const { connection } = deliveryStatus.config;
  const cancel = (): Promise<void> => commands.cancelWithdrawal(id);
  const doing = (job ?? withdrawal)?.kind === "replace" ? "Replacing" : "Taking back";
  if (job && job.destination !== connection?.destination)
    return (
      <Notice tone="warn">
        <p>{doing} this session goes on once you connect its memory server again.</p>
        <ActionButton work={cancel}>Give it up</ActionButton>
      </Notice>
    );
  if (job?.step === "stopped")
    return (
      <Notice tone="warn" live>
        <p>
          {doing} this session has stopped: the server now holds rows that would not return, and that you have not seen.
        </p>
        <div class="row wrap">
          <WithdrawButton kind={job.kind} ids={[id]}>
            Look again…
          </WithdrawButton>
          <ActionButton work={cancel}>Leave it as it is</ActionButton>
        </div>
      </Notice>
    );
  if (job)
    return (
      <Notice tone={job.failure ? "warn" : "info"} live>
        <p>
          {doing} this session: {describeStep(job, deliveryStatus)}.
        </p>
        {canCancel(job) && <ActionButton work={cancel}>Cancel</ActionButton>}
      </Notice>
    );
  if (!withdrawal || withdrawal.done || !connection) return null;
  return (
    <Notice tone="info" live>
      <p>{doing} this session has begun, and has yet to finish. If no other browser is at it, do it from here.</p>
      <WithdrawButton kind={withdrawal.kind} ids={[id]}>
        Do it from here…
      </WithdrawButton>
    </Notice>
  );
}
