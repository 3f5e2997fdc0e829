// The depth at which sessions are read. It is kept where a page can read it before its first render.

import { signal } from "@preact/signals";
import { DEPTHS, type Depth } from "../format/depth";

const KEY = "depth";

export const depth = signal<Depth>(DEPTHS.find((name) => name === globalThis.localStorage?.getItem(KEY)) ?? "calls");

export function chooseDepth(chosen: Depth): void {
  depth.value = chosen;
  localStorage.setItem(KEY, chosen);
}
