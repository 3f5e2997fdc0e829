import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { exclusionOf } from "../../lib/privacy/projects";
import { Notice } from "../ui/notice";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";
import type { Projects } from "./use-projects";

/** Keeping a project local only stops future messages. This offers to take back those already sent. */
export function AlreadySent({ known: { alike, config } }: { known: Projects }): JSX.Element | null {
  const local = alike.filter(([first]) => exclusionOf(first, config)).flat();
  const leaving = local.filter(
    ({ withdrawing }) => withdrawing?.kind === "take back" && withdrawing.step !== "stopped",
  );
  const sent = local.filter((session) => session.counts.committed > 0 && !leaving.includes(session));
  if (!config.connection || sent.length + leaving.length === 0) return null;
  return (
    <Notice tone={sent.length > 0 ? "warn" : "info"} live>
      {leaving.length > 0 && <p>Taking back {plural(leaving.length, "session")}…</p>}
      {sent.length > 0 && (
        <>
          <p>
            The memory server still has {plural(sent.length, "session")} of your private projects, sent earlier. Any
            that you have deleted or pruned here are not counted, and cannot be taken back from here.
          </p>
          <WithdrawButton kind="take back" ids={sent.map(({ id }) => id)}>
            Take back…
          </WithdrawButton>
        </>
      )}
    </Notice>
  );
}
