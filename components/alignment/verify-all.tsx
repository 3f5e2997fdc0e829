import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { useCommands } from "../../lib/view/app";
import { pageLink } from "../../lib/view/routes";
import { useVerifyJob } from "../../lib/view/status";
import { ActionButton } from "../ui/buttons";
import { PageLink } from "../ui/page-link";

export function VerifyAll(): JSX.Element {
  const commands = useCommands();
  const job = useVerifyJob();
  if (job?.waiting.length) {
    return (
      <div class="row">
        <progress class="grow" aria-label="Verifying" max={job.total} value={job.total - job.waiting.length} />
        <span>{plural(job.waiting.length, "session")} to go</span>
        <ActionButton work={() => commands.cancelVerify()}>Cancel</ActionButton>
      </div>
    );
  }
  return (
    <div class="row wrap">
      <ActionButton
        work={() => commands.verifyAll()}
        title="Reads every recorded session from the engine and the memory server"
      >
        Verify all sessions
      </ActionButton>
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
