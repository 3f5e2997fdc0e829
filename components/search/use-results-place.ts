// Saves the reader's position among search results in the history entry, so that Back returns to it.
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";
import * as v from "valibot";
import { useWindowEvents } from "../../lib/view/window-events";

const PlaceSchema = v.object({ limit: v.number(), top: v.number(), followed: v.nullable(v.string()) });
type Place = v.InferOutput<typeof PlaceSchema>;

export const savedPlace = (): Place | undefined => (v.is(PlaceSchema, history.state) ? history.state : undefined);

/** `root` is the child of the scrolling element. `entry` changes with each navigation. */
export function useResultsPlace(
  root: RefObject<HTMLElement | null>,
  entry: unknown,
  saved: Place | undefined,
  limit: number,
  isDone: boolean,
): void {
  useWindowEvents(["click"], ({ target }) => {
    const link = target instanceof Element && target.closest("a[href^='#']");
    const top = root.current?.parentElement?.scrollTop ?? 0;
    if (link) history.replaceState({ limit, top, followed: link.getAttribute("href") } satisfies Place, "");
  });
  useLayoutEffect(() => root.current?.parentElement?.scrollTo(0, 0), [entry]);
  useLayoutEffect(() => {
    if (!saved || !isDone || saved.limit !== limit) return;
    root.current?.parentElement?.scrollTo(0, saved.top);
    const links = [...(root.current?.querySelectorAll("a") ?? [])];
    links.find((link) => link.getAttribute("href") === saved.followed)?.focus({ preventScroll: true });
  }, [entry, isDone]);
}
