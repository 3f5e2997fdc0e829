import { plural } from "../format/plural";
import { STORAGE_FAILS } from "./memory-advice";
import type { Overview } from "./overview";
import { verdictOf } from "./verdict";

export interface Badge {
  text: string;
  color: string;
  title: string;
}

/** Clicking a notification opens its `url`, or else the sessions tab. */
export interface DesktopNotification {
  key: string;
  title: string;
  message: string;
  url?: string;
}

const RED = "#b3202b";

/** Shown when storage fails, so it must not need the database. */
export const STORAGE_BADGE: Badge = { text: "!", color: RED, title: `Keptlog: ${STORAGE_FAILS}` };

/** A problem or a pause changes the badge's text too, so that colour is not the only signal. */
export function badgeOf(overview: Overview): Badge {
  const { pending } = overview.totals;
  const { level, sentence } = verdictOf(overview);
  const count = pending > 999 ? `${Math.min(99, Math.floor(pending / 1000))}k` : pending > 0 ? String(pending) : "";
  const title = `Keptlog: ${plural(pending, "pending message")}. ${sentence}`;
  if (level === "error") return { text: `!${count}`, color: RED, title };
  if (overview.config.settings.paused) return { text: `‖${count}`, color: "#565f6b", title };
  return { text: level === "warn" ? `!${count}` : count, color: level === "ok" ? "#0b6a73" : "#8a5a00", title };
}
