import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";

const MOST_RANGES = 2000;

function rangesIn(root: Element, matcher: RegExp): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  // Highlighted code splits words across elements, so the text is matched as a whole.
  for (
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    walker.nextNode();
    text += walker.currentNode.textContent
  ) {
    nodes.push({ node: walker.currentNode, start: text.length });
  }
  return [...text.matchAll(matcher)].slice(0, MOST_RANGES).flatMap(({ index, 0: found }) => {
    const from = nodes.findLast(({ start }) => start <= index);
    const to = nodes.findLast(({ start }) => start < index + found.length);
    if (!from || !to) return [];
    const range = new Range();
    range.setStart(from.node, index - from.start);
    range.setEnd(to.node, index + found.length - to.start);
    return range;
  });
}

/** Highlights matches without touching the elements, and scrolls to the first in the message `targetId`, once. */
export function useMatches(
  scroller: RefObject<HTMLElement | null>,
  matcher: RegExp | undefined,
  targetId: string | undefined,
): void {
  const shownFor = useRef("");
  useEffect(() => {
    const view = scroller.current;
    if (!view || !matcher) return;
    function paint(view: HTMLElement, matcher: RegExp): void {
      const bodies = [...view.querySelectorAll("[data-message-id] > .body")];
      CSS.highlights.set("match", new Highlight(...bodies.flatMap((body) => rangesIn(body, matcher))));
      const target = bodies.find((body) => body.parentElement?.dataset.messageId === targetId);
      const [first] = target && shownFor.current !== `${targetId} ${matcher}` ? rangesIn(target, matcher) : [];
      if (!first) return;
      shownFor.current = `${targetId} ${matcher}`;
      const box = first.startContainer.parentElement?.closest("pre");
      for (const outer of [box, view]) {
        const below = outer ? first.getBoundingClientRect().top - outer.getBoundingClientRect().top : 0;
        if (outer && below > outer.clientHeight - 40) outer.scrollTop += below - outer.clientHeight / 2;
      }
    }
    let timer: ReturnType<typeof setTimeout> | undefined;
    const soon = (): void => {
      timer ??= setTimeout(() => {
        timer = undefined;
        paint(view, matcher);
      }, 30);
    };
    const changes = new MutationObserver(soon);
    changes.observe(view, { childList: true, subtree: true, characterData: true });
    soon();
    return () => {
      changes.disconnect();
      clearTimeout(timer);
      CSS.highlights.delete("match");
    };
  }, [scroller, matcher, targetId]);
}
