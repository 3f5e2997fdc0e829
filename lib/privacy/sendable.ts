// Selects the content of a message that may be sent to memory, before masking. Each part's `digest` is stored with the
// message and in its receipts, so a part that is newly selected here makes committed messages pending again.

import type { Content } from "../destinations/outgoing";
import type { Block } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import { canonicalJson, hash64 } from "../transcript/hash";
import { withoutQuotations } from "../transcript/quotations";
import { type PrivateText, privateTextIn, withoutPrivate, withoutRecalled } from "../transcript/tagged-spans";

export interface SendablePart {
  partId: string;
  content: Content;
  digest: string;
  bytes: number;
}

function contentOf(block: Block, role: Role): Content | undefined {
  if (block.type === "text") {
    const text = withoutPrivate(role === "user" ? withoutRecalled(block.text) : block.text);
    return text.trim() ? { type: "text", text: text === block.text ? text : text.trim() } : undefined;
  }
  if (block.type !== "tool" || role === "user") return undefined;
  const { callId, name, output, result = output, status, failure, durationMs } = block.call;
  if (status === undefined) return undefined;
  const input = withoutQuotations(block.call.input);
  return { type: "tool", callId, name, input, output: result, status: failure ? "error" : status, durationMs };
}

/** A string that differs exactly when the content does. */
export function fingerprint(content: Content): string {
  if (content.type === "text") return content.text;
  return `${content.name}\n${content.status}\n${canonicalJson(content.input)}\n${content.output}`;
}

/** An `untyped` part, whose start we missed, may be reasoning, which is never sent. */
const isNeverSent = (block: Block): boolean =>
  !!(block.removed || block.untyped || block.added || block.ignored || block.abandoned);

const bytesIn = (text: string): number =>
  /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;

export const privateIn = (blocks: readonly Block[]): PrivateText | undefined =>
  privateTextIn(
    blocks.flatMap((block) => {
      if (isNeverSent(block)) return [];
      if (block.type === "tool") return [JSON.stringify(block.call.input ?? null), block.call.output];
      return block.type === "text" ? block.text : [];
    }),
  );

export function sendableParts(blocks: readonly Block[], role: Role): SendablePart[] {
  return blocks.flatMap((block) => {
    const content = isNeverSent(block) ? undefined : contentOf(block, role);
    if (!content) return [];
    const text = fingerprint(content);
    return { partId: block.id, content, digest: hash64(`${block.id}\n${text}`), bytes: bytesIn(text) };
  });
}
