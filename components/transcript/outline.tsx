import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import type { OutlineItem } from "../../lib/transcript/outline";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { VirtualList } from "../ui/virtual-list";

const LOOK = {
  prompt: ["dim", "right"],
  failure: ["error", "error"],
  retry: ["warn", "retry"],
  compaction: ["dim", "list"],
  star: ["warn", "star"],
} as const;

export function Outline({
  id,
  items,
  onPick,
}: {
  id: SessionId;
  items: OutlineItem[] | undefined;
  onPick: (item: OutlineItem) => void;
}): JSX.Element {
  if (!items?.length) return <p class="dim pad">{items ? "No prompts yet." : "Reading…"}</p>;
  return (
    <VirtualList label="Prompts and failures" items={items} rowHeight={24} keyOf={(item) => item.kind + item.id}>
      {(item) => (
        <a class="row item" href={sessionLink(id, item.id)} title={item.text} onClick={() => onPick(item)}>
          <span class={`tag ${LOOK[item.kind][0]}`}>
            <Icon name={LOOK[item.kind][1]} />
            <span class="unseen">{item.kind}</span>
          </span>
          <span class="clip">{item.text}</span>
        </a>
      )}
    </VirtualList>
  );
}
