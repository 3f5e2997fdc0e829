import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { createTimeEstimator } from "../../lib/format/time-left";
import { timeLeft } from "../../lib/format/units";

/** Belongs in a row. The time left appears once the bar has been moving for a moment. */
export function ProgressBar({ label, done, total }: { label: string; done: number; total: number }): JSX.Element {
  const [estimate] = useState(createTimeEstimator);
  const msLeft = useMemo(() => estimate(done, total - done, performance.now()), [done, total]);
  return (
    <>
      <progress class="grow" aria-label={label} max={total} value={done} />
      {msLeft !== undefined && <span class="tag dim">{timeLeft(msLeft)}</span>}
    </>
  );
}
