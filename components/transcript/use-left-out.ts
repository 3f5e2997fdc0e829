import { useEffect, useState } from "preact/hooks";
import { receiptOf } from "../../lib/delivery/model/message-state";
import type { Config } from "../../lib/settings/settings";
import type { SessionId } from "../../lib/transcript/ids";
import type { Message } from "../../lib/transcript/message";
import { type LeftOut, sumLeftOut } from "../../lib/transcript/placeholders";
import { useApp } from "../../lib/view/app";

/**
 * How much of each message was masked or truncated: from the receipt for a committed one, and computed for a pending
 * one.
 */
export function useLeftOut(
  id: SessionId,
  messages: Message[],
  config: Config,
): (message: Message) => LeftOut | undefined {
  const { commands, opening } = useApp();
  const [known, setKnown] = useState(new Map<string, LeftOut>());
  const keyOf = (message: Message): string =>
    JSON.stringify([message.id, message.digests, config.settings.maskPatterns, config.settings.sendToolOutput]);
  const unknown = messages.filter(
    (message) => message.state === "pending" && !message.unfinished && !known.has(keyOf(message)),
  );
  const wanted = opening.value ? "" : unknown.map(keyOf).join();
  useEffect(() => {
    if (!wanted) return;
    const keys = new Map(unknown.map((message) => [message.id, keyOf(message)]));
    commands
      .leftOut(id, [...keys.keys()])
      .then(
        (found) =>
          setKnown(
            (before) => new Map([...before, ...found.map(([id, leftOut]) => [keys.get(id) ?? "", leftOut] as const)]),
          ),
        console.error,
      );
  }, [commands, id, wanted]);
  return (message) =>
    message.state === "committed" ? sumLeftOut(receiptOf(message, config)?.parts ?? []) : known.get(keyOf(message));
}
