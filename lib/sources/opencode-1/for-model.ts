// What OpenCode 1 puts into a request, of each message in the context.

import type { Block } from "../../transcript/blocks";
import type { MessageFacts } from "../../transcript/facts";
import { asGiven } from "../opencode-tools";

/** The engine has read these, and added their text to the prompt. */
const READ_ALREADY = new Set(["text/plain", "application/x-directory"]);

function given(block: Block): Block[] {
  const instead = (text: string): Block[] => [{ type: "text", id: block.id, text }];
  if (block.type === "compaction") return instead("What did we do so far?");
  if (block.type === "delegation") return instead("The following tool was executed by the user");
  return block.type === "attachment" && READ_ALREADY.has(block.mime ?? "") ? [] : asGiven(block);
}

/** An answer that failed is left out, but one that the user stopped stays if it came further than reasoning. */
export function forModel({ error }: MessageFacts, blocks: readonly Block[]): Block[] {
  const isKept = !error || (error.aborted && blocks.some(({ type }) => type !== "reasoning"));
  return isKept ? blocks.flatMap(given) : [];
}
