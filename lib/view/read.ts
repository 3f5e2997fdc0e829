import { useEffect, useState } from "preact/hooks";
import type { Database } from "../store/core/database";
import { useApp } from "./app";

/**
 * The result of a read that is too long to repeat at every write, as `useLive` would. It runs again when `inputs`
 * change, and the previous result stays until then. A failure is thrown to the page's error boundary.
 */
export function useRead<T>(read: (db: Database) => Promise<T>, inputs: readonly unknown[]): T | undefined {
  const { db } = useApp();
  const [answer, setAnswer] = useState<{ value?: T; error?: unknown }>();
  useEffect(() => {
    let isWanted = true;
    read(db).then(
      (value) => isWanted && setAnswer({ value }),
      (error: unknown) => isWanted && setAnswer({ error }),
    );
    return () => void (isWanted = false);
  }, [db, ...inputs]);
  if (answer?.error) throw answer.error;
  return answer?.value;
}
