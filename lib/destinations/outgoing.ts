// A message as it leaves the browser.

export type Content =
  | { type: "text"; text: string }
  | { type: "tool"; callId: string; name: string; input: unknown; output: string; status: string; durationMs?: number };

export interface OutgoingPart {
  content: Content;
  /** `<part id>#<hash of the content as sent>`. The server keeps it, and reading it back is the proof. */
  mark: string;
  digest: string;
}

export interface Outgoing {
  id: string;
  role: "user" | "assistant";
  created: number;
  /** The prompt that began this message's turn. */
  turnId: string;
  parts: OutgoingPart[];
}
