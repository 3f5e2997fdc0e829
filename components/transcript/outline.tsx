import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { byPosition, type Position, type SessionId } from "../../lib/transcript/ids";
import type { OutlineItem } from "../../lib/transcript/outline";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { type ListHandle, VirtualList } from "../ui/virtual-list";

const LOOK = {
  prompt: ["dim", "right"],
  failure: ["warn", "error"],
  retry: ["warn", "retry"],
  compaction: ["dim", "list"],
  star: ["warn", "star"],
} as const;

export function Outline({
  id,
  items,
  here,
  onPick,
}: {
  id: SessionId;
  items: OutlineItem[];
  /** The reader's position. Undefined at the end of the session. */
  here: Position | undefined;
  onPick: (item: OutlineItem) => void;
}): JSX.Element {
  const list = useRef<ListHandle>(null);
  const current = items.findLastIndex((item) => item.kind === "prompt" && (!here || byPosition(item, here) <= 0));
  useEffect(() => list.current?.reveal(Math.max(0, current)), [current]);
  if (items.length === 0) return <p class="dim pad">No prompts yet.</p>;
  return (
    <VirtualList
      label="Prompts and failures"
      items={items}
      rowHeight={26}
      handle={list}
      keyOf={(item) => item.kind + item.id}
    >
      {(item, i) => (
        <a
          class="row item"
          href={sessionLink(id, item.id)}
          title={item.text}
          aria-current={i === current ? "location" : undefined}
          onClick={() => onPick(item)}
        >
          <span class={`tag ${LOOK[item.kind][0]}`}>
            <Icon name={LOOK[item.kind][1]} />
            <span class="unseen">{item.kind}</span>
          </span>
          <span class="clip" dir="auto">
            {item.text}
          </span>
        </a>
      )}
    </VirtualList>
  );
}
