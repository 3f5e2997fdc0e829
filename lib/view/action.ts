import { useState } from "preact/hooks";
import { errorMessage } from "../connection/failure";

export interface Action {
  busy: boolean;
  error: string | undefined;
  /** True from a success until the next run. */
  done: boolean;
  /** Starts `work` synchronously, so that the browser still treats it as part of the user's click. */
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, done: false, error: undefined });
  return {
    ...state,
    run(work) {
      setState({ busy: true, done: false, error: undefined });
      (async () => work())().then(
        () => setState({ busy: false, done: true, error: undefined }),
        (error: unknown) => setState({ busy: false, done: false, error: errorMessage(error) }),
      );
    },
  };
}
