import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";

export interface WithoutWindow {
  /** Undefined where the browser cannot run without a window. */
  isOn: boolean | undefined;
  /** Call this directly from a click handler. */
  change(on: boolean): Promise<void>;
}

/** Undefined until the browser has answered. */
export function useWithoutWindow(): WithoutWindow | undefined {
  const { runsWithoutWindow, allowWithoutWindow } = useApp();
  const [state, setState] = useState<Pick<WithoutWindow, "isOn">>();
  useEffect(() => void runsWithoutWindow().then((isOn) => setState({ isOn }), console.error), [runsWithoutWindow]);
  async function change(on: boolean): Promise<void> {
    if (!(await allowWithoutWindow(on))) throw new Error("The browser did not allow it.");
    setState({ isOn: on });
  }
  return state && { ...state, change };
}

export const FIREFOX_NEEDS_WINDOW =
  "Firefox cannot run an add-on once it has quit, so Keptlog records and delivers only while Firefox is open. It catches up when you open it again.";

export function WindowSettings({ withoutWindow: { isOn, change } }: { withoutWindow: WithoutWindow }): JSX.Element {
  const action = useAction();
  if (isOn === undefined) return <p class="dim">{FIREFOX_NEEDS_WINDOW}</p>;
  return (
    <>
      <Check checked={isOn} onChange={(on) => action.run(() => change(on))}>
        Keep recording and delivering after the last window has closed
      </Check>
      <p class="dim">
        The browser then stays in the background, and may start when you log in. Quitting it from its menu still ends
        it. Its own setting “Continue running background apps” must be on.
      </p>
      <Outcome action={action} />
    </>
  );
}
