import type { ComponentType, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Loads a component's code when it is first shown, so that pages open without it. A failure goes to the error boundary. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => JSX.Element | null {
  let known: ComponentType<Props> | undefined;
  return function Lazy(props) {
    const [View, setView] = useState(() => known);
    const [failure, setFailure] = useState<unknown>();
    useLayoutEffect(() => void (View ?? load().then((loaded) => setView(() => (known = loaded)), setFailure)), []);
    if (failure) throw failure;
    return View ? <View {...props} /> : null;
  };
}
