// Masks a message, and marks each of its parts, for sending.

import type { Content, Outgoing } from "../destinations/outgoing";
import { MEMORY_SERVER } from "../destinations/registry";
import { hash64 } from "../transcript/digest";
import { countMasks } from "../transcript/markers";
import type { FullMessage } from "../transcript/records";
import { longestText, maskAndCut } from "./fit";
import type { Masker } from "./mask";
import { fingerprint, privateIn, sendableParts } from "./sendable";

const withoutOutput = (content: Content): Content => (content.type === "tool" ? { ...content, output: "" } : content);

/** Every sendable part of a message, whether or not the server has it. `turn` is its prompt, if its agent does not say. */
export function outgoing(
  { message, blocks }: FullMessage,
  masker: Masker,
  withOutput: boolean,
  turn?: string,
): Outgoing {
  const { limits } = MEMORY_SERVER;
  const role = message.about?.role === "user" ? "user" : "assistant";
  const parts = sendableParts(blocks, role).map((part) =>
    withOutput ? part : { ...part, content: withoutOutput(part.content) },
  );
  const longest = longestText(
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
      const { content, cut } = maskAndCut(part.content, masker, longest, limits);
      const print = fingerprint(content);
      const masks = countMasks(print);
      const masked = masks && Math.max(0, masks - countMasks(fingerprint(part.content)));
      const leftOut = masked + cut > 0 ? { masked, cut } : undefined;
      return { content, mark: `${part.partId}#${hash64(print)}`, digest: part.digest, leftOut };
    }),
  };
}
