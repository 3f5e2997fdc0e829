// The actions for one message. They appear on hover and on focus.
import type { JSX } from "preact";
import { clock, dateTime } from "../../lib/format/units";
import { speakerTextsIn } from "../../lib/transcript/blocks";
import type { FullMessage } from "../../lib/transcript/message";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton, CopyButton, IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { StateTag } from "./state-tag";

export function MessageTools({
  full: { message, blocks },
  reason,
}: {
  full: FullMessage;
  reason: string;
}): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const { id, sessionId, state, created, starred } = message;
  const said = speakerTextsIn(blocks);
  return (
    <div class="row tools">
      <span class="row facts">
        <time class="dim" title={dateTime(created)}>
          {clock(created)}
        </time>
        <StateTag state={state} reason={reason} />
        <Outcome action={action} />
      </span>
      {state === "local" && message.digests.length > 0 && reason !== "taken back" && (
        <ActionButton
          class="quiet"
          title="Send anyway"
          action={action}
          work={() => commands.choose(sessionId, "send", [id])}
        >
          <Icon name="send" />
          <span class="unseen">Send anyway</span>
        </ActionButton>
      )}
      {said.length > 0 && <CopyButton label="Copy the text" text={() => said.join("\n\n")} />}
      <a
        class="button quiet"
        href={sessionLink(sessionId, id)}
        aria-label="Link to the message"
        title="Link to the message"
      >
        <Icon name="link" />
      </a>
      <IconButton
        icon="star"
        label="Star the message"
        pressed={!!starred}
        onClick={() => action.run(() => commands.star(sessionId, !starred, id))}
      />
    </div>
  );
}
