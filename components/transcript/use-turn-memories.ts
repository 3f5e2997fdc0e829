// The memories that each turn of a session was given, and those that it created or changed.
import { useMemo } from "preact/hooks";
import type { MemoryChangeRow } from "../../lib/memories/model/memory";
import type { Recall } from "../../lib/memories/model/recall";
import { type Config, lastConnection } from "../../lib/settings/settings";
import { changesFrom } from "../../lib/store/memories/memories";
import { recallsInto } from "../../lib/store/memories/recalls";
import type { SessionId } from "../../lib/transcript/ids";
import type { Message } from "../../lib/transcript/message";
import { useLive } from "../../lib/view/live";

/** Both maps are keyed by message id. */
export function useTurnMemories(
  id: SessionId,
  messages: Message[],
  config: Config,
): { given: Map<string, Recall>; taught: Map<string, MemoryChangeRow[]> } {
  const destination = lastConnection(config)?.destination ?? "";
  const ids = messages.flatMap((message) => (message.about?.role === "assistant" ? [] : message.id));
  const recalls = useLive((db) => recallsInto(db, id, ids), [id, ids]);
  const changes = useLive((db) => changesFrom(db, destination, id), [id, destination]);
  // Recalls that are in view are kept while the next window's load, or the transcript would jump.
  const given = useMemo(() => new Map<string, Recall>(), [id]);
  for (const recall of recalls ?? []) if (!given.has(recall.messageId)) given.set(recall.messageId, recall);
  const taught = useMemo(() => {
    const byMessage = new Map<string, MemoryChangeRow[]>();
    for (const change of changes ?? [])
      for (const { messageId } of change.origin?.turns ?? [])
        if (!byMessage.get(messageId)?.push(change)) byMessage.set(messageId, [change]);
    return byMessage;
  }, [changes]);
  return { given, taught };
}
