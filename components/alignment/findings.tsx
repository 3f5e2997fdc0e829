// What is wrong with a session's delivery, each with its cure.
import type { JSX } from "preact";
import { blockerOf, type Standing } from "../../lib/alignment/explain-state";
import { isHeldUp, type Link } from "../../lib/alignment/link";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Command, Notice } from "../ui/notice";

function Named({ kind, sessionId, ids }: { kind: string; sessionId: SessionId; ids: string[] }): JSX.Element | null {
  if (ids.length === 0) return null;
  return (
    <div>
      <strong>{plural(ids.length, `${kind} message`)}</strong>
      <ul class="plain named">
        {ids.map((id) => (
          <li key={id}>
            <a href={sessionLink(sessionId, id)}>
              <code>{id}</code>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Verified({ link }: { link: Link }): JSX.Element | null {
  const commands = useCommands();
  const { verified, sessionId, mismatch } = link;
  if (!verified) return null;
  const { missing, doubled, foreign, archived, at } = verified;
  return (
    <Notice tone={mismatch ? "error" : "ok"} live>
      <p>
        {mismatch ? "Mismatch" : "Verified"} at {dateTime(at)}: the archives held {plural(archived, "message")}.
      </p>
      <Named kind="missing" sessionId={sessionId} ids={missing} />
      <Named kind="doubled" sessionId={sessionId} ids={doubled} />
      {foreign.length > 0 && (
        <details>
          <summary>
            <strong>{plural(foreign.length, "foreign message")}</strong>
          </summary>
          <ul class="plain">
            {foreign.map(({ id, excerpt }) => (
              <li key={id}>
                <code>{id}</code> {excerpt}
              </li>
            ))}
          </ul>
        </details>
      )}
      {mismatch && missing.length === 0 && !isHeldUp(link) && (
        <ActionButton
          work={() => commands.accept(sessionId)}
          title="An archive cannot be edited, so this only stops the warning"
        >
          Accept
        </ActionButton>
      )}
    </Notice>
  );
}

/** Whatever holds a session up until the user acts. */
export function HoldUps({ standing }: { standing: Standing }): JSX.Element | null {
  const commands = useCommands();
  const {
    session: { id },
    link,
    outbox,
  } = standing;
  const blocker = blockerOf(standing);
  const failure = outbox[0]?.failure;
  if (link && isHeldUp(link)) {
    return (
      <Notice tone="error" live>
        <p>
          Delivery is paused: something else has written to <code>{link.memory.id}</code>, probably the OpenViking
          plugin for OpenCode. Keep the plugin for recall, and turn off its capture:
        </p>
        <Command text="export OPENVIKING_AUTO_CAPTURE=0" />
        <p>
          OpenCode 2 needs <code>"autoCapture": false</code> in openviking-config.json instead.
        </p>
        <p>Continuing sends the pending messages, some of which the plugin may have sent already.</p>
        <ActionButton work={() => commands.accept(id)}>Continue from here</ActionButton>
      </Notice>
    );
  }
  if (link?.verified?.missing.length) {
    return (
      <Notice tone="error" live>
        <p>The memory server has lost {plural(link.verified.missing.length, "committed message")}.</p>
        <ActionButton work={() => commands.repair(id)}>Repair</ActionButton>
      </Notice>
    );
  }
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
        <ActionButton work={() => commands.retry(id)}>Retry</ActionButton>
        {blocker && <ActionButton work={() => commands.choose(id, "skip", [blocker])}>Skip it</ActionButton>}
      </div>
    </Notice>
  );
}
