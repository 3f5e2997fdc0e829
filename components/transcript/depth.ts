// How much of each session is shown. It is kept in `localStorage`, so that a page has it before its first render.

import { signal } from "@preact/signals";
import { DEPTHS, type Depth } from "../../lib/format/depth";

const KEY = "depth";

export const depth = signal<Depth>(DEPTHS.find((name) => name === globalThis.localStorage?.getItem(KEY)) ?? "calls");

export function chooseDepth(chosen: Depth): void {
  depth.value = chosen;
  localStorage.setItem(KEY, chosen);
}
