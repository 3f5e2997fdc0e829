// The alerts in "Needs you": problems that last until the user acts.

import type { Overview } from "../overview";
import { worstFirst } from "../problem";
import { agentAlerts } from "./agents";
import type { Alert, AlertKind } from "./alert";
import { deliveryAlerts } from "./delivery";
import { privacyAlerts } from "./privacy";

/** An agent that is waiting for an answer is costing the user time right now. */
const isUrgent = (kind: AlertKind): boolean => kind === "permission" || kind === "question";

/** Includes dismissed alerts. Sorted by urgency, and then newest first. */
export const allAlerts = (overview: Overview): Alert[] =>
  [...agentAlerts(overview), ...deliveryAlerts(overview), ...privacyAlerts(overview)].sort(
    (a, b) => Number(isUrgent(b.kind)) - Number(isUrgent(a.kind)) || worstFirst(a, b) || b.since - a.since,
  );

export function activeAlerts(overview: Overview): Alert[] {
  const dismissed = new Set(overview.dismissed);
  return allAlerts(overview).filter(({ key }) => !dismissed.has(key));
}
