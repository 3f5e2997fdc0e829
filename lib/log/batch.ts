// Reconstructs a batch's delivery stages from its log rows.

import type { LogCode, LogRow } from "./codes";

export function batchOf({ details }: LogRow): string | undefined {
  return typeof details?.batch === "string" ? details.batch : undefined;
}

const STAGES: { name: string; reached: LogCode[]; failed: LogCode[] }[] = [
  { name: "queued", reached: ["flush.queued"], failed: [] },
  { name: "sent", reached: ["delivery.sent", "session.adopted"], failed: ["delivery.failed", "delivery.blocked"] },
  { name: "archived", reached: ["delivery.committed", "session.adopted"], failed: ["delivery.unproven"] },
  { name: "extracted", reached: ["extraction.done"], failed: ["extraction.failed", "extraction.off"] },
];

export interface Stage {
  name: string;
  /**
   * "passed" means that the stage has no log row, for example because a response was lost, but a later stage shows that
   * it happened.
   */
  state: "reached" | "passed" | "failed" | "ahead";
  time?: number;
}

/** `rows` must be newest first. If the batch was queued more than once, only the rows since the last time count. */
export function stagesOf(batch: string, rows: readonly LogRow[]): Stage[] {
  const all = rows.filter((row) => batchOf(row) === batch);
  const queuedAt = all.findIndex(({ code }) => code === "flush.queued");
  const own = queuedAt < 0 ? all : all.slice(0, queuedAt + 1);
  const latest = STAGES.map(({ reached, failed }) => own.find(({ code }) => [...reached, ...failed].includes(code)));
  const isReached = (i: number): boolean => !!STAGES[i]?.reached.some((code) => code === latest[i]?.code);
  return STAGES.map(({ name }, i) => {
    const time = latest[i]?.time;
    if (isReached(i)) return { name, state: "reached", time };
    if (latest.some((row, later) => later > i && row)) return { name, state: "passed" };
    return { name, state: time === undefined ? "ahead" : "failed", time };
  });
}
