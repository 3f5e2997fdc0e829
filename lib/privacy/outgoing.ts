// Prepares a message for sending: masks it, and gives each part its part key.

import type { Content, OutgoingMessage } from "../destinations/outgoing";
import { MEMORY_SERVER } from "../destinations/registry";
import { hash64 } from "../transcript/hash";
import type { FullMessage } from "../transcript/message";
import { countMasks } from "../transcript/placeholders";
import { maskAndCut, maxTextLength } from "./fit";
import type { Masker } from "./mask";
import { fingerprint, privateIn, sendableParts } from "./sendable";

const withoutOutput = (content: Content): Content => (content.type === "tool" ? { ...content, output: "" } : content);

/**
 * Includes every sendable part, whether or not the server has it. `turn` is the prompt's id, if the agent does not
 * report it.
 */
export function toOutgoingMessage(
  { message, blocks }: FullMessage,
  masker: Masker,
  withOutput: boolean,
  turn?: string,
): OutgoingMessage {
  const { limits } = MEMORY_SERVER;
  const role = message.about?.role === "user" ? "user" : "assistant";
  const parts = sendableParts(blocks, role).map((part) =>
    withOutput ? part : { ...part, content: withoutOutput(part.content) },
  );
  const maxLength = maxTextLength(
    parts.map((part) => part.content),
    limits,
  );
  return {
    id: message.id,
    role,
    created: message.created,
    turnId: message.about?.replyTo ?? turn ?? message.id,
    private: privateIn(blocks),
    parts: parts.map((part) => {
      const { content, cut } = maskAndCut(part.content, masker, maxLength, limits);
      const print = fingerprint(content);
      const masks = countMasks(print);
      const masked = masks && Math.max(0, masks - countMasks(fingerprint(part.content)));
      const leftOut = masked + cut > 0 ? { masked, cut } : undefined;
      return { content, mark: `${part.partId}#${hash64(print)}`, digest: part.digest, leftOut };
    }),
  };
}
