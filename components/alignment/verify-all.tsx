import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { useCommands } from "../../lib/view/app";
import { pageLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { PageLink } from "../ui/page-link";
import { ProgressBar } from "../ui/progress-bar";
import { useLossCount, useVerifyJob } from "./use-verification";

export function VerifyAll(): JSX.Element {
  const commands = useCommands();
  const job = useVerifyJob();
  const losses = useLossCount();
  if (job?.waiting.length) {
    const left = job.waiting.length + (job.later ?? 0);
    return (
      <div class="row">
        <ProgressBar label="Verifying" done={job.total - left} total={job.total} />
        <span>{plural(left, "session")} to go</span>
        <ActionButton work={() => commands.cancelVerify()}>Cancel</ActionButton>
      </div>
    );
  }
  return (
    <div class="row wrap">
      <ActionButton
        work={() => commands.verifyAll()}
        title="Reads every recorded session from the memory server, and from OpenCode if it ran there"
      >
        Verify all sessions
      </ActionButton>
      {!!losses && (
        <ActionButton work={() => commands.repairAll()} title="To leave a session out instead, open it">
          Send again what the server lost, in {plural(losses, "session")}
        </ActionButton>
      )}
      {job && (
        <span role="status" class={job.mismatched + job.failed > 0 ? "error" : "dim"}>
          Last run: {plural(job.total, "session")}, {job.mismatched} mismatched, {job.failed} not read.{" "}
          <PageLink page="sessions" hash={pageLink("logs", "code:verify")}>
            See the log
          </PageLink>
        </span>
      )}
    </div>
  );
}
