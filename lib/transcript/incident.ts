// What is recorded about a session besides its messages.

import type { SessionId } from "./ids";

/** An event that an engine reports once and does not store, such as an error, a retry or a question. */
export interface Incident {
  id: string;
  sessionId: SessionId;
  /** The id of the message that the incident follows, or "" if the session had none. */
  messageId: string;
  at: number;
  kind: "error" | "aborted" | "retry" | "permission" | "question" | "unknown";
  text: string;
  count: number;
  answer?: string;
}

/** A period when we were not listening to an engine. */
export interface StreamGap {
  engine: string;
  from: number;
  to: number;
}

/** Groups incidents by the id of the message that they follow. */
export function groupByMessage(incidents: readonly Incident[]): Map<string, Incident[]> {
  const groups = new Map<string, Incident[]>();
  for (const incident of incidents)
    groups.set(incident.messageId, [...(groups.get(incident.messageId) ?? []), incident]);
  return groups;
}
