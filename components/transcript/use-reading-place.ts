// Keeps the reader's scroll position in a transcript of which only a window is rendered.
// - The position is a message and its distance from the top of the view, or the end. Whatever changes size around it,
//   the position is restored before the next paint.
// - Only the reader's own scrolling changes it. Near the window's edge, the window moves to follow it.
// - It is saved in the history entry, so Back, Forward and Reload return to it.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import type { SessionId } from "../../lib/transcript/ids";
import type { ModelContext } from "../../lib/transcript/model-context";
import { depth } from "./depth";
import { type MessageWindow, type TranscriptPlace, useMessageWindow } from "./use-message-window";

/** Enough for the first screen, and then enough that ordinary sessions are rendered whole. */
const REACH = { first: 4, full: 80 };
const EDGE = 20;
/** Leaves room for the turn's sticky header. */
const LINK_OFFSET = 34;

const AnchorSchema = v.union([v.picklist(["first", "last"]), v.object({ id: v.string(), offset: v.number() })]);
type Anchor = v.InferOutput<typeof AnchorSchema>;

function anchorOfEntry(messageId: string | undefined): Anchor {
  return v.parse(v.fallback(AnchorSchema, messageId ? { id: messageId, offset: LINK_OFFSET } : "last"), history.state);
}

/** The address without the text of a find, which changes within one history entry. */
const addressPath = (): string | undefined => location.hash.split("?")[0];

const hasSavedAnchor = (): boolean => v.is(AnchorSchema, history.state);

const placeOf = (anchor: Anchor): TranscriptPlace => (typeof anchor === "string" ? anchor : { id: anchor.id });
/** A string that changes when the anchored message does, to trigger a render. */
const nameOf = (anchor: Anchor): string => (typeof anchor === "string" ? anchor : ` ${anchor.id}`);
const articlesIn = (view: HTMLElement): HTMLElement[] => [...view.querySelectorAll<HTMLElement>("[data-message-id]")];

export interface ReadingPlace {
  window: MessageWindow | undefined;
  scroller: RefObject<HTMLElement | null>;
  /** The view follows the end of the session. */
  following: boolean;
  /** The position was saved in this history entry by an earlier visit, and the view has not jumped since. */
  isRestored: boolean;
  /** Increases with each call of `goTo`. */
  jumps: number;
  goTo(place: TranscriptPlace): void;
  /** The id of the message that was jumped to, or of the first visible one after the reader scrolls. */
  here(): string | undefined;
  /** Shows only the messages in the model's context, or all of them if it is undefined. */
  narrowTo(context: ModelContext | undefined): void;
  /** Stops following the end, so that expanding something there does not scroll the view. */
  hold(): void;
}

/**
 * `entry` changes with each navigation, and `messageId` is the message in the URL. The scroller must be rendered
 * whenever the session is `recorded` and there is a window.
 */
export function useReadingPlace(
  id: SessionId,
  messageId: string | undefined,
  entry: unknown,
  recorded: boolean,
): ReadingPlace {
  const scroller = useRef<HTMLElement>(null);
  const anchor = useRef(anchorOfEntry(messageId));
  const [asked, setAsked] = useState({ place: placeOf(anchor.current), reach: REACH.first });
  const [settled, setSettled] = useState(nameOf(anchor.current));
  const [isRestored, setIsRestored] = useState(hasSavedAnchor);
  const [jumps, setJumps] = useState(0);
  const [context, narrowTo] = useState<ModelContext>();
  const window = useMessageWindow(id, { ...asked, depth: depth.value, context });
  const shown = useRef(window);
  shown.current = window;
  /** The scroll position that we last set, to tell our own scrolling from the reader's. */
  const placedAt = useRef(0);
  /** Where a jump leads, until the window around it has loaded. The old window may shift meanwhile. */
  const destination = useRef<string>(undefined);
  if (destination.current === JSON.stringify(window?.place)) destination.current = undefined;
  const saving = useRef<ReturnType<typeof setTimeout>>(undefined);

  function settle(next: Anchor): void {
    anchor.current = next;
    setSettled(nameOf(next));
    clearTimeout(saving.current);
    const path = addressPath();
    saving.current = setTimeout(() => addressPath() === path && history.replaceState(next, ""), 80);
  }

  function jump(next: Anchor): void {
    settle(next);
    destination.current = JSON.stringify(placeOf(next));
    const near = typeof next === "object" && shown.current?.messages.some(({ message }) => message.id === next.id);
    setAsked({ place: placeOf(next), reach: near ? REACH.full : REACH.first });
  }

  function topArticle(view: HTMLElement): HTMLElement | undefined {
    return articlesIn(view).find(
      (article) => article.offsetTop + article.offsetHeight > view.scrollTop + LINK_OFFSET + 1,
    );
  }

  function takePlace(mayFollow: boolean): void {
    const view = scroller.current;
    const top = view && topArticle(view);
    if (!view || !top || !shown.current || destination.current) return;
    const { earlier, later } = shown.current;
    const atEnd = mayFollow && !later && view.scrollHeight - view.scrollTop - view.clientHeight < 6;
    placedAt.current = view.scrollTop;
    settle(atEnd ? "last" : { id: top.dataset.messageId ?? "", offset: top.offsetTop - view.scrollTop });
    const articles = articlesIn(view);
    const below = articles.filter((article) => article.offsetTop > view.scrollTop + view.clientHeight).length;
    const nearEdge = (earlier && articles.indexOf(top) < EDGE) || (later && below < EDGE);
    const place = placeOf(anchor.current);
    setAsked((old) => ((old.place === "last") !== atEnd || (nearEdge && !atEnd) ? { place, reach: REACH.full } : old));
  }

  function restore(): void {
    const view = scroller.current;
    if (!view) return;
    const wanted = anchor.current;
    const article =
      typeof wanted === "object" && articlesIn(view).find((other) => other.dataset.messageId === wanted.id);
    if (article) view.scrollTop = article.offsetTop - wanted.offset;
    else if (wanted === "first") view.scrollTop = 0;
    else if (wanted === "last" || shown.current?.lost) view.scrollTop = view.scrollHeight;
    placedAt.current = view.scrollTop;
  }

  const moved = (): boolean => Math.abs((scroller.current?.scrollTop ?? 0) - placedAt.current) > 1;
  // The scroll event arrives a frame late, so a render checks the position itself before it changes the layout.
  if (moved()) takePlace(true);
  useLayoutEffect(restore);

  const firstEntry = useRef(entry);
  useLayoutEffect(() => {
    if (entry === firstEntry.current) return;
    setIsRestored(hasSavedAnchor());
    jump(anchorOfEntry(messageId));
  }, [entry]);

  useEffect(() => {
    if (window?.reach !== REACH.first) return;
    const timer = setTimeout(() => setAsked((old) => ({ ...old, reach: REACH.full })), 60);
    return () => clearTimeout(timer);
  }, [window?.place, window?.reach]);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view) return;
    const listening = new AbortController();
    view.addEventListener("scroll", () => moved() && takePlace(true), listening);
    const resizes = new ResizeObserver(() => (moved() && anchor.current !== "last" ? takePlace(true) : restore()));
    for (const element of [view, ...view.children]) resizes.observe(element);
    return () => {
      listening.abort();
      resizes.disconnect();
      clearTimeout(saving.current);
    };
  }, [recorded && window !== undefined]);

  return {
    window,
    scroller,
    following: settled === "last",
    narrowTo,
    isRestored,
    jumps,
    goTo(place) {
      setIsRestored(false);
      setJumps((count) => count + 1);
      jump(typeof place === "string" ? place : { id: place.id, offset: LINK_OFFSET });
    },
    here() {
      if (typeof anchor.current === "object") return anchor.current.id;
      return scroller.current ? topArticle(scroller.current)?.dataset.messageId : undefined;
    },
    hold: () => takePlace(false),
  };
}
