// An unsaved edit of a list that is typed one item a line. The list may be changed elsewhere while the edit waits.

import * as v from "valibot";

export const ListDraftSchema = v.object({
  text: v.string(),
  /** The stored list when the text was last typed in. */
  base: v.array(v.string()),
});

export type ListDraft = v.InferOutput<typeof ListDraftSchema>;

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** The draft's text, with the items that have since been added to or removed from the stored list. */
export function textOfDraft(draft: ListDraft | undefined, stored: readonly string[]): string {
  if (!draft) return stored.join("\n");
  const removed = draft.base.filter((item) => !stored.includes(item));
  const kept = draft.text.split("\n").filter((line) => !removed.includes(line.trim()));
  const added = stored.filter((item) => !draft.base.includes(item) && !linesOf(draft.text).includes(item));
  return [...kept, ...added].join("\n");
}
