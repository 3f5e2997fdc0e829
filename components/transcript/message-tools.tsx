// The actions for one message. They appear on hover and on focus.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { clock, dateTime } from "../../lib/format/units";
import { speakerTextsIn } from "../../lib/transcript/blocks";
import type { FullMessage } from "../../lib/transcript/message";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { CopyButton, IconButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { StateTag } from "./state-tag";

export function MessageTools({
  full: { message, blocks },
  isPrivate,
  reason,
}: {
  full: FullMessage;
  /** Whether the session is private. */
  isPrivate: boolean;
  reason: string;
}): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const { id, sessionId, state, created, starred } = message;
  const said = speakerTextsIn(blocks);
  const [isConfirming, setIsConfirming] = useState(false);
  function send(): void {
    setIsConfirming(false);
    action.run(() => commands.choose(sessionId, "send", [id]));
  }
  return (
    <div class="row tools">
      <span class="row facts">
        <time class="dim" title={dateTime(created)}>
          {clock(created)}
        </time>
        <StateTag state={state} isPrivate={isPrivate} reason={reason} />
        <Outcome action={action} />
      </span>
      {state === "local" && message.digests.length > 0 && reason !== "taken back" && (
        <IconButton icon="send" label="Send anyway" onClick={isPrivate ? () => setIsConfirming(true) : send} />
      )}
      {isConfirming && (
        <Dialog small title="Send a private message?" onClose={() => setIsConfirming(false)}>
          <p>This session is private. This one message will be sent to the memory server, with its secrets masked.</p>
          <div class="row">
            <button type="button" class="danger" onClick={send}>
              Send this message
            </button>
            <button type="button" onClick={() => setIsConfirming(false)}>
              Keep it private
            </button>
          </div>
        </Dialog>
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
