import type { JSX } from "preact";
import { ProgressBar } from "../ui/progress-bar";
import type { FileJob } from "./use-file-job";

/** `share` replaces the job's own progress, if the job is one of several. */
export function JobProgress({
  job,
  label,
  share = job.share,
}: {
  job: FileJob;
  label: string;
  share?: number;
}): JSX.Element | null {
  if (!job.busy) return null;
  return (
    <div class="row">
      <span class="clip">{label}</span>
      <ProgressBar label={label} done={share} total={1} />
      <button type="button" onClick={job.cancel}>
        Cancel
      </button>
    </div>
  );
}
