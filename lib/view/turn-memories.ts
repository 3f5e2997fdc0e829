// The memories that each turn of a session was given, and those that it created or changed.
import { useMemo } from "preact/hooks";
import type { MemoryChangeRow } from "../memories/model/memory";
import type { Recall } from "../memories/model/recall";
import { type Config, lastConnection } from "../settings/settings";
import { changesFrom } from "../store/memories/memories";
import { recallsInto } from "../store/memories/recalls";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/message";
import { useLive } from "./live";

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
