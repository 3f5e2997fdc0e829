import type { ComponentType, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

/** A component whose code is loaded when it is first shown, so that a transcript opens without it. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => JSX.Element | null {
  return function Lazy(props) {
    const [View, setView] = useState<ComponentType<Props>>();
    useEffect(() => void load().then((loaded) => setView(() => loaded), console.error), []);
    return View ? <View {...props} /> : null;
  };
}
