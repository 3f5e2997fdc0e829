import { plural } from "../format/plural";
import { type Overview, STORAGE_FAILS, verdictOf } from "./verdict";

export interface Badge {
  text: string;
  color: string;
  title: string;
}

const RED = "#b3202b";

/** Needs nothing from the database. */
export const STORAGE_BADGE: Badge = { text: "!", color: RED, title: `Keptlog: ${STORAGE_FAILS}` };

/** A problem or a pause changes the text as well as the colour. */
export function badgeOf(overview: Overview): Badge {
  const { pending } = overview.totals;
  const { level, sentence } = verdictOf(overview);
  const count = pending > 999 ? `${Math.min(99, Math.floor(pending / 1000))}k` : pending > 0 ? String(pending) : "";
  const title = `Keptlog: ${plural(pending, "pending message")}. ${sentence}`;
  if (level === "error") return { text: `!${count}`, color: RED, title };
  if (overview.config.settings.paused) return { text: `‖${count}`, color: "#565f6b", title };
  return level === "warn" ? { text: `!${count}`, color: "#8a5a00", title } : { text: count, color: "#0b6a73", title };
}
