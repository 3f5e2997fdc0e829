// Reproduces what OpenCode 1 sends to its model for each message in the context.

import type { Block } from "../../../transcript/blocks";
import type { MessageFacts } from "../../../transcript/facts";
import { asSentToModel } from "../tools";

/** The engine has already added the text of these attachment types to the prompt. */
const READ_ALREADY = new Set(["text/plain", "application/x-directory"]);

function given(block: Block): Block[] {
  const instead = (text: string): Block[] => [{ type: "text", id: block.id, text }];
  if (block.type === "compaction") return instead("What did we do so far?");
  if (block.type === "delegation") return instead("The following tool was executed by the user");
  return block.type === "attachment" && READ_ALREADY.has(block.mime ?? "") ? [] : asSentToModel(block);
}

/** A failed answer is omitted. One that the user stopped is kept if it got further than reasoning. */
export function forModel({ error }: MessageFacts, blocks: readonly Block[]): Block[] {
  const isKept = !error || (error.aborted && blocks.some(({ type }) => type !== "reasoning"));
  return isKept ? blocks.flatMap(given) : [];
}
