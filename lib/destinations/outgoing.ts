// A message as it leaves the browser.

import type { LeftOut } from "../transcript/markers";
import type { PrivateText } from "../transcript/spans";

export type Content =
  | { type: "text"; text: string }
  | { type: "tool"; callId: string; name: string; input: unknown; output: string; status: string; durationMs?: number };

export interface OutgoingPart {
  content: Content;
  /** `<part id>#<hash of the content as sent>`. The server keeps it, and reading it back is the proof. */
  mark: string;
  /** This and `leftOut` stay here. */
  digest: string;
  leftOut?: LeftOut;
}

export interface Outgoing {
  id: string;
  role: "user" | "assistant";
  created: number;
  /** The prompt that began this message's turn. */
  turnId: string;
  parts: OutgoingPart[];
  /** For the preview. It stays here. */
  private?: PrivateText;
}

export const textsOf = (content: Content): string[] =>
  content.type === "text" ? [content.text] : [JSON.stringify(content.input ?? ""), content.output];
