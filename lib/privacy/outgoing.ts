// Masks a message, and marks each of its parts, for sending.

import type { Content, Outgoing } from "../destinations/outgoing";
import { digest } from "../transcript/digest";
import type { FullMessage } from "../transcript/records";
import type { Masker } from "./mask";
import { fingerprint, sendableParts } from "./sendable";

function masked(content: Content, masker: Masker, withOutput: boolean): Content {
  if (content.type === "text") return { type: "text", text: masker.text(content.text) };
  const output = withOutput ? masker.text(content.output) : "";
  return { ...content, name: content.name.toWellFormed(), input: masker.value(content.input), output };
}

/** Every sendable part of a message, whether or not the server has it. `turn` is its prompt, if its agent does not say. */
export function outgoing(
  { message, blocks }: FullMessage,
  masker: Masker,
  withOutput: boolean,
  turn?: string,
): Outgoing {
  const role = message.about?.role === "user" ? "user" : "assistant";
  return {
    id: message.id,
    role,
    created: message.created,
    turnId: message.about?.replyTo ?? turn ?? message.id,
    parts: sendableParts(blocks, role).map((part) => {
      const content = masked(part.content, masker, withOutput);
      return { content, mark: `${part.partId}#${digest(fingerprint(content))}`, digest: part.digest };
    }),
  };
}
