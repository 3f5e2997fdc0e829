// What the last verification of a session found.

import type { JSX } from "preact";
import { type Link, linkBlockerOf } from "../../lib/delivery/model/link";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";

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
      {mismatch && !linkBlockerOf(link) && (
        <div class="row wrap">
          <ActionButton
            work={() => commands.accept(sessionId)}
            title="An archive cannot be edited, so this only stops the warning"
          >
            Accept
          </ActionButton>
          <WithdrawButton kind="replace" ids={[sessionId]} title="Delete it on the server, and send each message once">
            Replace…
          </WithdrawButton>
        </div>
      )}
    </Notice>
  );
}
