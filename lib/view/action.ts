import { useRef, useState } from "preact/hooks";
import { errorMessage } from "../connection/failure";

/** The state of some work that the user started. Several controls can share one, to show their outcome in one place. */
export interface Action {
  busy: boolean;
  error: string | undefined;
  /** True from a success until the next run. */
  done: boolean;
  /** Starts `work` synchronously, so that the browser still treats it as part of the user's click. */
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ running: number; hasRun: boolean; error?: string }>({
    running: 0,
    hasRun: false,
  });
  const end = (error?: string): void =>
    setState((before) => ({ running: before.running - 1, hasRun: true, error: error ?? before.error }));
  return {
    busy: state.running > 0,
    error: state.error,
    done: state.hasRun && state.running === 0 && state.error === undefined,
    run(work) {
      setState((before) => ({ running: before.running + 1, hasRun: false }));
      (async () => work())().then(
        () => end(),
        (error: unknown) => end(errorMessage(error)),
      );
    },
  };
}

/**
 * The handler for one control. It ignores a press while that control's own work runs. Work that another control of the
 * same action started does not hold it back.
 */
export function usePress(action: Action, work: () => Promise<unknown>): () => void {
  const isWorking = useRef(false);
  return () => {
    if (isWorking.current) return;
    isWorking.current = true;
    action.run(() => (async () => work())().finally(() => (isWorking.current = false)));
  };
}

/** The second click of a double click can come after quick work has ended. */
export const isRepeatedClick = ({ detail }: MouseEvent): boolean => detail > 1;
