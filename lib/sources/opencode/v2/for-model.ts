// Reproduces what OpenCode 2 sends to its model for each message in the context.

import type { Block } from "../../../transcript/blocks";
import type { MessageFacts } from "../../../transcript/facts";
import { asSentToModel } from "../tools";

/** A failed answer is sent as far as it got. A failed compaction is omitted. */
export const forModel = ({ summary, error }: MessageFacts, blocks: readonly Block[]): Block[] =>
  summary && error ? [] : blocks.filter(({ type }) => type !== "compaction").flatMap(asSentToModel);
