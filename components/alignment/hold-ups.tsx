// Whatever holds a session up until the user acts, each with its cure.

import type { JSX } from "preact";
import { blockerOf, type Standing } from "../../lib/alignment/explain-state";
import { holdUpOf, type Link } from "../../lib/alignment/link";
import { plural } from "../../lib/format/plural";
import { doubtAbout } from "../../lib/privacy/local";
import { isOfJournal } from "../../lib/sources/agents";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Command, Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";

function HeldUp({ link }: { link: Link }): JSX.Element {
  const commands = useCommands();
  const { sessionId: id, memory, verified } = link;
  const holdUp = holdUpOf(link);
  if (holdUp === "strangers")
    return (
      <Notice tone="error" live>
        <p>
          Delivery is paused: something else has written to <code>{memory.id}</code>, probably the OpenViking plugin for
          your agent. Keep the plugin for recall, and turn off its capture with OPENVIKING_AUTO_CAPTURE=0, or for good
          in openviking-config.json:
        </p>
        <Command text={'"autoCapture": false'} />
        <p>Continuing counts the messages that are found in its rows as committed, and sends the rest.</p>
        <ActionButton work={() => commands.accept(id)}>Continue from here</ActionButton>
      </Notice>
    );
  if (holdUp === "twin")
    return (
      <Notice tone="warn" live>
        <p>
          Not sent yet: the memory server's own importer has already sent this conversation, as <code>{link.twin}</code>
          . Sending it too would teach the same things twice, and would add the tool calls and the proof.
        </p>
        <div class="row wrap">
          <ActionButton work={() => commands.accept(id)}>Send it anyway</ActionButton>
          <ActionButton work={() => commands.keepLocal(id, true).then(() => commands.accept(id))}>
            Keep it local
          </ActionButton>
        </div>
      </Notice>
    );
  if (holdUp === "lost")
    return (
      <Notice tone="error" live>
        <p>
          The memory server has lost {plural(verified?.missing.length ?? 0, "committed message")}, or someone deleted
          them there. Nothing more of this session is sent until you choose.
          {verified?.archived === 0 && " Leaving it out keeps the whole session local."}
        </p>
        <div class="row wrap">
          <ActionButton work={() => commands.repair(id)}>Send again</ActionButton>
          <ActionButton work={() => commands.leaveOut(id)}>Leave it out</ActionButton>
        </div>
      </Notice>
    );
  return (
    <Notice tone="error" live>
      <p>
        Delivery has stopped: <code>{memory.id}</code> was spoiled before it archived anything, as were those before it.
        Check the server's log and disk.
      </p>
      <ActionButton work={() => commands.retry(id)}>Retry</ActionButton>
    </Notice>
  );
}

export function HoldUps({ standing }: { standing: Standing }): JSX.Element | null {
  const commands = useCommands();
  const { session, config, link, outbox, commits, inDoubt } = standing;
  const { id } = session;
  const blocker = blockerOf(standing);
  const failure = outbox[0]?.failure;
  if (!config.connection) return null;
  if (link && holdUpOf(link)) return <HeldUp link={link} />;
  if (inDoubt && doubtAbout(session, config) === "its project is not known yet")
    return (
      <Notice tone="warn" live>
        <p>
          {isOfJournal(session)
            ? "This session waits: its folder cannot be found, and may have been a worktree of one of your local projects."
            : "This session waits: its engine has not said which repository it belongs to, so one of your local projects may cover it. Start the engine, or decide yourself."}
        </p>
        <div class="row wrap">
          <ActionButton work={() => commands.choose(id, "send", [])}>Send it anyway</ActionButton>
          <ActionButton work={() => commands.keepLocal(id, true)}>Keep it local</ActionButton>
        </div>
      </Notice>
    );
  const latest = commits.at(-1)?.extraction;
  if (!failure?.count && latest?.state === "failed" && !session.withdrawing)
    return (
      <Notice tone="warn">
        <p>
          Its messages are archived, but the server could not extract memories from the last of them. Check the server's
          model first.
        </p>
        <WithdrawButton kind="replace" ids={[id]}>
          Try again
        </WithdrawButton>
      </Notice>
    );
  if (!failure?.count) return null;
  return (
    <Notice tone={blocker ? "error" : "warn"} live>
      <p>
        {blocker ? (
          <>
            The server keeps rejecting <a href={sessionLink(id, blocker)}>one message</a>, and the rest wait behind it.
          </>
        ) : (
          "A delivery failed and will be tried again."
        )}{" "}
        {failure.cause}
      </p>
      <div class="row wrap">
        {failure.jammed && (
          <PageLink class="button" page="options" hash="#memory">
            See the vault
          </PageLink>
        )}
        <ActionButton work={() => commands.retry(id)}>Retry</ActionButton>
        {blocker && <ActionButton work={() => commands.choose(id, "skip", [blocker])}>Skip it</ActionButton>}
      </div>
    </Notice>
  );
}
