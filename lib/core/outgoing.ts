// A message as it leaves the browser.
import { digest } from "./digest";
import type { Masker } from "./mask";
import type { Message, Part } from "./records";
import { type Content, fingerprint, sendableParts } from "./sendable";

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

/** `<message id>#<hash of the parts sent with it>`. */
export const revisionOf = ({ id, parts }: Outgoing): string => `${id}#${digest(parts.map((part) => part.mark).join())}`;

function masked(content: Content, masker: Masker, withOutput: boolean): Content {
  if (content.type === "text") return { type: "text", text: masker.text(content.text) };
  const output = withOutput ? masker.text(content.output) : "";
  return { ...content, name: content.name.toWellFormed(), input: masker.value(content.input), output };
}

/** Every sendable part of a message, whether or not the server has it. */
export function outgoing(message: Message, parts: readonly Part[], masker: Masker, withOutput: boolean): Outgoing {
  const role = message.info?.role === "user" ? "user" : "assistant";
  return {
    id: message.id,
    role,
    created: message.created,
    turnId: message.info?.parentID ?? message.id,
    parts: sendableParts(parts, role).map((part) => {
      const content = masked(part.content, masker, withOutput);
      return { content, mark: `${part.partId}#${digest(fingerprint(content))}`, digest: part.digest };
    }),
  };
}
