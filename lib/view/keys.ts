import { useWindowEvents } from "./window-events";

const isTyping = (target: EventTarget | null): boolean =>
  target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=file])");

/** Single-key shortcuts, by `KeyboardEvent.key`. They are disabled while the user types or a dialog is open. */
export function useKeys(keys: Record<string, () => void>): void {
  useWindowEvents(["keydown"], (event) => {
    const act = Object.hasOwn(keys, event.key) ? keys[event.key] : undefined;
    if (!act || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (isTyping(event.target) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    act();
  });
}
