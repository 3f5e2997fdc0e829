// Shows what the memory server has of one session that it should not have.

import type { JSX } from "preact";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { describeSentWrongly } from "../../lib/delivery/model/exposure";
import { isPrivate } from "../../lib/privacy/local";
import { pageLink, sessionLink } from "../../lib/view/routes";
import { isBeingRemoved } from "../../lib/withdrawal/model/withdrawal";
import { Notice } from "../ui/notice";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";
import { PluginSettings } from "./plugin-settings";

export function OnServer({
  deliveryStatus: { session, config },
}: {
  deliveryStatus: DeliveryStatus;
}): JSX.Element | null {
  const { id, foreignRows, memoryWrite, exposedSince, sentWrongly } = session;
  if (isBeingRemoved(session)) return null;
  const off = !config.connection;
  return (
    <>
      {foreignRows && (
        <Notice tone="error" live>
          <p class="break" data-exposed>
            This session is private, but the memory server holds it, as <code>{foreignRows.names.join(", ")}</code>.
            Something else has sent it, probably OpenViking's plugin, which knows nothing of your rules.
          </p>
          <div class="row wrap">
            <WithdrawButton kind="take back" ids={[id]} disabled={off}>
              Remove it from the server…
            </WithdrawButton>
          </div>
          <details>
            <summary>Stop the plugin from sending it again</summary>
            <div class="stack">
              <PluginSettings />
            </div>
          </details>
        </Notice>
      )}
      {memoryWrite && exposedSince !== undefined && (
        <Notice tone="warn">
          <p>
            This session is private, but its model <a href={sessionLink(id, memoryWrite.messageId)}>wrote to memory</a>{" "}
            with one of the plugin's tools. What it wrote is on the server until you forget it under{" "}
            <a href={pageLink("memories")}>Memories</a>.
          </p>
        </Notice>
      )}
      {sentWrongly && (
        <Notice tone="warn">
          <p>The memory server was sent {describeSentWrongly(session)}. Nothing is removed unless you ask.</p>
          <div class="row wrap">
            <WithdrawButton kind="take back" ids={[id]} disabled={off}>
              Take it back…
            </WithdrawButton>
            {!isPrivate(session, config) && (
              <WithdrawButton kind="replace" ids={[id]} disabled={off}>
                Send only the rest…
              </WithdrawButton>
            )}
          </div>
        </Notice>
      )}
    </>
  );
}
