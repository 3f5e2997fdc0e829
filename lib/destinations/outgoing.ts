// A message as it leaves the browser.

import type { LeftOut } from "../transcript/placeholders";
import type { PrivateText } from "../transcript/tagged-spans";

export type Content =
  | { type: "text"; text: string }
  | { type: "tool"; callId: string; name: string; input: unknown; output: string; status: string; durationMs?: number };

export interface OutgoingPart {
  content: Content;
  /**
   * The part key: `<part id>#<hash of the content as sent>`. The server stores it, and reading it back proves delivery.
   */
  mark: string;
  /** The hash of the unmasked content. This and `leftOut` are not sent. */
  digest: string;
  leftOut?: LeftOut;
}

export interface OutgoingMessage {
  id: string;
  role: "user" | "assistant";
  created: number;
  /** The id of the prompt that began this message's turn. */
  turnId: string;
  parts: OutgoingPart[];
  /** For the preview only. It is not sent. */
  private?: PrivateText;
}

export const textsOf = (content: Content): string[] =>
  content.type === "text" ? [content.text] : [JSON.stringify(content.input ?? ""), content.output];
