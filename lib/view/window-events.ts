import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * Passes the window's events of these types to the latest `onEvent`. Listening starts before the view is painted:
 * a plain effect would run later, and miss a drop, a key or a new address in between.
 */
export function useWindowEvents<Type extends keyof WindowEventMap>(
  types: Type[],
  onEvent: (event: WindowEventMap[Type]) => void,
): void {
  const latest = useRef(onEvent);
  latest.current = onEvent;
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of types) addEventListener(type, (event) => latest.current(event), listening);
    return () => listening.abort();
  }, [types.join()]);
}
