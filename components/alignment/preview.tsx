import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { BATCH_MESSAGES } from "../../lib/delivery/model/settle";
import type { Content } from "../../lib/destinations/outgoing";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import type { Commands } from "../../lib/service/commands/types";
import type { SessionId } from "../../lib/transcript/ids";
import { sumLeftOut } from "../../lib/transcript/placeholders";
import { useCommands } from "../../lib/view/app";
import { HugeText } from "../transcript/huge";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/notice";
import { Scrolling } from "../ui/scrolling";
import { NotSent } from "./not-sent";

const asText = (content: Content): string =>
  content.type === "text"
    ? content.text
    : `${content.name} (${content.status})\n${JSON.stringify(content.input, null, 2)}\n${content.output}`;

export function Preview({ id, onClose }: { id: SessionId; onClose: () => void }): JSX.Element {
  const commands = useCommands();
  const [offset, setOffset] = useState(0);
  const [shown, setShown] = useState<Awaited<ReturnType<Commands["preview"]>> | string>();
  useEffect(
    () => void commands.preview(id, offset).then(setShown, (error: unknown) => setShown(errorMessage(error))),
    [commands, id, offset],
  );
  return (
    <Dialog title="What a flush would send" onClose={onClose}>
      {typeof shown === "string" && (
        <Notice tone="error" live>
          {shown}
        </Notice>
      )}
      {typeof shown === "object" && (
        <>
          <div class="row">
            <p class="grow dim">
              {shown.total > 0
                ? `${plural(shown.total, "message")}, exactly as they would leave, with secrets masked.`
                : "Nothing: no pending message is settled and free to leave."}
            </p>
            {offset > 0 && (
              <button type="button" onClick={() => setOffset(offset - BATCH_MESSAGES)}>
                Earlier
              </button>
            )}
            {offset + BATCH_MESSAGES < shown.total && (
              <button type="button" onClick={() => setOffset(offset + BATCH_MESSAGES)}>
                Later
              </button>
            )}
          </div>
          <ol class="plain preview">
            {shown.messages.map((message) => (
              <li key={message.id} class="stack">
                <p>
                  <strong>{message.role}</strong> <span class="dim">{dateTime(message.created)}</span>
                </p>
                {message.parts.map(({ mark: partKey, content }) => (
                  <HugeText key={partKey} text={asText(content)} searchTarget={undefined}>
                    {(text) => <Scrolling>{text}</Scrolling>}
                  </HugeText>
                ))}
                <NotSent {...sumLeftOut(message.parts)} hidden={message.private ?? undefined} />
              </li>
            ))}
          </ol>
        </>
      )}
    </Dialog>
  );
}
