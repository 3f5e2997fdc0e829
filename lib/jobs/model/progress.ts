/** The stored progress of a job that goes through many sessions. */
export interface Progress {
  left: number;
  msLeft?: number;
  /** Why the latest attempt failed. It is tried again. */
  failure?: string;
}
