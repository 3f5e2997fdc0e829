import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { countStaleRows } from "../../lib/store/search/stale";
import { useLive } from "../../lib/view/live";
import { ProgressBar } from "../ui/progress-bar";

/** How far the indexer has got with the most work that was waiting since this appeared. */
export function IndexProgress(): JSX.Element | null {
  const left = useLive(countStaleRows) ?? 0;
  const total = useRef(0);
  total.current = Math.max(total.current, left);
  return left > 0 ? <ProgressBar label="Indexing" done={total.current - left} total={total.current} /> : null;
}
