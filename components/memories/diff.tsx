import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { diffLines } from "../../lib/format/terminal";
import { diffOf } from "../../lib/format/text-diff";
import { TextBox } from "../transcript/pieces";

export function Diff({ before, after }: { before: string; after: string }): JSX.Element {
  const diff = useMemo(() => diffOf(before, after), [before, after]);
  return diff ? <TextBox text={diff} render={diffLines} /> : <p class="dim">Its text stayed the same.</p>;
}
