import type { JSX } from "preact";
import type { FileJob } from "./use-file-job";

export function JobProgress({ job, label }: { job: FileJob; label: string }): JSX.Element | null {
  if (!job.busy) return null;
  return (
    <div class="row">
      <span class="clip">{label}</span>
      <progress class="grow" aria-label={label} max={1} value={job.share} />
      <button type="button" onClick={job.cancel}>
        Cancel
      </button>
    </div>
  );
}
