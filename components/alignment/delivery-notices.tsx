// The notices for whatever blocks a session's delivery until the user acts, each with its remedy.

import type { JSX } from "preact";
import { type DeliveryStatus, pendingWrapperQuestion, rejectedMessageId } from "../../lib/delivery/model/explain-state";
import { type Link, linkBlockerOf } from "../../lib/delivery/model/link";
import { plural } from "../../lib/format/plural";
import { whyPrivacyIsUnresolved } from "../../lib/privacy/local";
import { isFileBased } from "../../lib/sources/agents";
import type { WrapperQuestion } from "../../lib/transcript/wrappers";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { OnServer } from "../other-writers/on-server";
import { PluginSettings } from "../other-writers/plugin-settings";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { RemovalReport } from "../withdrawal/removal-report";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";

function LinkBlockerNotice({ link }: { link: Link }): JSX.Element {
  const commands = useCommands();
  const { sessionId: id, memory, verified } = link;
  const blocker = linkBlockerOf(link);
  if (blocker === "strangers")
    return (
      <Notice tone="error" live>
        <p>
          Delivery is paused: something else has written to <code>{memory.id}</code>, probably the OpenViking plugin for
          your agent.
        </p>
        <PluginSettings />
        <p>Continuing counts the messages that are found in its rows as committed, and sends the rest.</p>
        <ActionButton work={() => commands.accept(id)}>Continue from here</ActionButton>
      </Notice>
    );
  if (blocker === "twin")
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
  if (blocker === "lost")
    return (
      <Notice tone="error" live>
        <p>
          The memory server has lost {plural(verified?.missing.length ?? 0, "committed message")}, or someone deleted
          them there. Nothing more of this session is sent until you choose.
          {verified?.archived === 0 && " Leaving it out makes the whole session private."}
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

function WrapperNotice({ question: { wrapper, sessionId, messageId } }: { question: WrapperQuestion }): JSX.Element {
  const commands = useCommands();
  return (
    <Notice tone="warn" live>
      <p class="break">
        This session waits for your word. Did you type <a href={sessionLink(sessionId, messageId)}>the prompt</a> in{" "}
        <code>{wrapper}</code>, or did a program write it? Your answer holds for every such prompt. A session that a
        program began is not sent at all.
      </p>
      <div class="row wrap">
        <ActionButton work={() => commands.decideWrapper(wrapper, true)}>I typed it</ActionButton>
        <ActionButton work={() => commands.decideWrapper(wrapper, false)}>A program wrote it</ActionButton>
      </div>
    </Notice>
  );
}

/** Undefined unless only the user can resolve the session's privacy. */
function describeUnresolvedPrivacy({ session, config, inDoubt }: DeliveryStatus): string | undefined {
  const unresolved = whyPrivacyIsUnresolved(session, config);
  if (unresolved === "it begins with a copy of a session that has not been found") {
    if (session.counts.pending === 0 || session.unreadSince !== undefined) return undefined;
    const isEndKnown = !!session.copy?.through || !session.about?.fork?.restamped;
    const sent = isEndKnown
      ? "Only its own turns would be sent."
      : "Where the copy ends cannot be told, so all of it would be sent.";
    return `This session waits: it begins with a copy of a session that has not been found, and that may be private. Import that session, or decide yourself. ${sent}`;
  }
  if (!inDoubt || unresolved !== "its project is not known yet") return undefined;
  return isFileBased(session)
    ? "This session waits: its folder cannot be found, and may have been a worktree of one of your private projects."
    : "This session waits: OpenCode has not said which repository it belongs to, so one of your private projects may cover it. Start OpenCode, or decide yourself.";
}

export function DeliveryNotices({ deliveryStatus }: { deliveryStatus: DeliveryStatus }): JSX.Element {
  return (
    <>
      <OnServer deliveryStatus={deliveryStatus} />
      <RemovalReport deliveryStatus={deliveryStatus} />
      <BlockerNotice deliveryStatus={deliveryStatus} />
    </>
  );
}

function BlockerNotice({ deliveryStatus }: { deliveryStatus: DeliveryStatus }): JSX.Element | null {
  const commands = useCommands();
  const { session, config, link, outbox, commits } = deliveryStatus;
  const { id } = session;
  const blocker = rejectedMessageId(deliveryStatus);
  const failure = outbox[0]?.failure;
  if (!config.connection) return null;
  if (link && linkBlockerOf(link)) return session.foreignRows ? null : <LinkBlockerNotice link={link} />;
  const [question, unresolved] = [pendingWrapperQuestion(deliveryStatus), describeUnresolvedPrivacy(deliveryStatus)];
  if (question) return <WrapperNotice question={question} />;
  if (unresolved)
    return (
      <Notice tone="warn" live>
        <p>{unresolved}</p>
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
