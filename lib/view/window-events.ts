import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * Passes window events of these types to the latest `onEvent`. It uses a layout effect, because a plain effect runs
 * after the paint and could miss a drop, a key or a navigation.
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
