// Highlights search matches in a transcript. Each piece of a message's text is in an element with `data-text`. The
// matches in unrendered parts of a huge text are counted in elements with `data-unshown`, so that numbering stays
// right.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const MAX_HIGHLIGHTS = 2000;
const MARGIN = 40;

export interface SearchTarget {
  messageId: string | undefined;
  /** The index of the current match within that message. */
  nth: number;
  /** The pattern for that message. `anyWord` is used for the others. */
  matcher: RegExp;
  anyWord: RegExp;
  /** The piece of text that contains the current match, and the match's index within it. */
  piece?: { text: string; nth: number };
}

function rangesIn(root: Element, matcher: RegExp): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  let block: Element | null | undefined;
  // Highlighted code splits words across elements, so the text is matched as a whole.
  for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const node = walker.currentNode;
    const own = node.parentElement?.closest("p, li, td, th, pre");
    if (own !== block) text += "\n";
    block = own;
    nodes.push({ node, start: text.length });
    text += node.textContent;
  }
  let at = 0;
  function pointAt(offset: number, isEnd: boolean): [Node, number] {
    while ((nodes[at + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset - Number(isEnd)) at++;
    const { node = root, start = 0 } = nodes[at] ?? {};
    return [node, Math.max(0, Math.min(offset - start, node.textContent?.length ?? 0))];
  }
  return Array.from(text.matchAll(matcher), ({ index, 0: found }) => {
    const range = new Range();
    range.setStart(...pointAt(index, false));
    range.setEnd(...pointAt(index + found.length, true));
    return range;
  });
}

/** The matches in order, with undefined for each one that is not rendered. */
function matchesIn(article: Element, matcher: RegExp): (Range | undefined)[] {
  return [...article.querySelectorAll<HTMLElement>(":is([data-text], [data-unshown]):not([data-text] *)")].flatMap(
    (piece) =>
      piece.dataset.unshown
        ? Array.from<undefined>({ length: Number(piece.dataset.unshown) })
        : rangesIn(piece, matcher),
  );
}

function scrollTo(range: Range, view: HTMLElement): void {
  for (const outer of [range.startContainer.parentElement?.closest("pre"), view]) {
    const below = outer ? range.getBoundingClientRect().top - outer.getBoundingClientRect().top : 0;
    if (outer && (below < MARGIN || below > outer.clientHeight - MARGIN))
      outer.scrollTop += below - outer.clientHeight / 2;
  }
}

/** Highlights matches without changing the DOM, and scrolls to the current one once, unless `staysPut`. */
export function useMatchHighlights(
  scroller: RefObject<HTMLElement | null>,
  searchTarget: SearchTarget | undefined,
  staysPut: boolean,
): void {
  const reached = useRef<SearchTarget>(undefined);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !searchTarget) return;
    function paint(view: HTMLElement, { messageId, nth, matcher, anyWord }: SearchTarget): void {
      const articles = [...view.querySelectorAll<HTMLElement>("[data-message-id]")];
      const target = articles.find(({ dataset }) => dataset.messageId === messageId);
      const own = target ? matchesIn(target, matcher) : [];
      const others = articles.flatMap((article) => (article === target ? [] : matchesIn(article, anyWord)));
      // Markdown can hide a match, for example in a link's URL.
      const current = own[Math.min(nth, own.length - 1)];
      const all = [...own, ...others].filter((range) => range !== undefined);
      CSS.highlights.set("match", new Highlight(...all.slice(0, MAX_HIGHLIGHTS)));
      CSS.highlights.set("current", new Highlight(...(current ? [current] : [])));
      if (!current || reached.current === searchTarget) return;
      reached.current = searchTarget;
      if (!staysPut) scrollTo(current, view);
    }
    let timer: ReturnType<typeof setTimeout> | undefined;
    const soon = (): void => {
      timer ??= setTimeout(() => {
        timer = undefined;
        paint(view, searchTarget);
      }, 30);
    };
    const changes = new MutationObserver(soon);
    changes.observe(view, { childList: true, subtree: true, characterData: true });
    soon();
    return () => {
      changes.disconnect();
      clearTimeout(timer);
      CSS.highlights.clear();
    };
  }, [scroller, searchTarget]);
}
