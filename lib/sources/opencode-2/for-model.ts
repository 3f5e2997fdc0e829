// What OpenCode 2 puts into a request, of each message in the context.

import type { Block } from "../../transcript/blocks";
import type { MessageFacts } from "../../transcript/facts";
import { asGiven } from "../opencode-tools";

/** Of an answer that failed it gives whatever had come. A compaction that failed leaves nothing. */
export const forModel = ({ summary, error }: MessageFacts, blocks: readonly Block[]): Block[] =>
  summary && error ? [] : blocks.filter(({ type }) => type !== "compaction").flatMap(asGiven);
