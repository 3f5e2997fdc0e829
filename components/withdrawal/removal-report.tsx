// Shows what the search after a take-back or a replacement has found.

import type { JSX } from "preact";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { leftoverSecrets } from "../../lib/delivery/model/exposure";
import { dateTime } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { isTakenBack } from "../../lib/transcript/session";
import type { Leftover } from "../../lib/transcript/withdrawal";
import { useCommands } from "../../lib/view/app";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { isBeingRemoved } from "../../lib/withdrawal/model/withdrawal";
import { ActionButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Listing } from "../ui/listing";
import { Notice } from "../ui/notice";

function Place({ left: { where, memoryUri, sessionId }, ownId }: { left: Leftover; ownId: SessionId }): JSX.Element {
  if (memoryUri) return <a href={memoryLink(memoryUri)}>{where}</a>;
  return sessionId && sessionId !== ownId ? <a href={sessionLink(sessionId)}>{where}</a> : <span>{where}</span>;
}

const KINDS = { secret: "holds a secret", rows: "has rows", kept: "was kept" };

export function RemovalReport({
  deliveryStatus: { session, config },
}: {
  deliveryStatus: DeliveryStatus;
}): JSX.Element | null {
  const commands = useCommands();
  const { id, removalCheck: check } = session;
  if (!check || check.destination !== config.connection?.destination || isBeingRemoved(session)) return null;
  const { result, failure } = check;
  if (!result)
    return (
      <Notice tone={failure ? "warn" : "info"} live>
        <p data-removal="searching">
          {failure
            ? `Could not yet search the server for what is left. ${failure}`
            : "Searching the server for what is left, once its extractions have ended…"}
        </p>
      </Notice>
    );
  const isWhole = result.left.every(({ kind }) => kind === "kept");
  const searched = `On ${dateTime(result.at)}, Keptlog searched all that the server gives out of this session, its subagents and its memories.`;
  if (result.left.length === 0)
    return (
      <p class="dim" data-removal="nothing left">
        <Icon name="ok" /> {searched}{" "}
        {isTakenBack(session) ? "Nothing of it is left." : "No secret that today's rules know is left."}
      </p>
    );
  return (
    <Notice tone={isWhole ? "info" : "warn"} live>
      <p data-removal="left">{searched} This is left:</p>
      <Listing label="What is left on the server" items={result.left}>
        {(left) => (
          <>
            <Place left={left} ownId={id} /> <span class="dim">· {KINDS[left.kind]}</span>
          </>
        )}
      </Listing>
      {leftoverSecrets(session).length > 0 && (
        <p>
          Correct or forget each memory first, since the next extraction would quote it. Then replace each session whose
          files or vault are named.
        </p>
      )}
      <div class="row wrap">
        <ActionButton work={() => commands.checkRemoval(id)}>Search again</ActionButton>
      </div>
    </Notice>
  );
}
