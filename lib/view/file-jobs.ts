import { signal } from "@preact/signals";

/** The number of imports, exports, backups and restores that this tab is running. Leaving the page cancels them. */
export const runningFileJobs = signal(0);
