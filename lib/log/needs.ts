// "Needs you": what will not pass until the user acts.

import type { Need, NeedKind } from "./need";
import { needsOfDelivery } from "./needs-of-delivery";
import { needsOfEngines } from "./needs-of-engines";
import { needsOfPrivacy } from "./needs-of-privacy";
import type { Overview } from "./overview";
import { worstFirst } from "./problem";

/** An agent that waits is costing the user time now. */
const isUrgent = (kind: NeedKind): boolean => kind === "permission" || kind === "question";

/** With those that were dismissed. The most pressing first, and of equal ones the latest. */
export const allNeeds = (overview: Overview): Need[] =>
  [...needsOfEngines(overview), ...needsOfDelivery(overview), ...needsOfPrivacy(overview)].sort(
    (a, b) => Number(isUrgent(b.kind)) - Number(isUrgent(a.kind)) || worstFirst(a, b) || b.since - a.since,
  );

export function needsOf(overview: Overview): Need[] {
  const dismissed = new Set(overview.dismissed);
  return allNeeds(overview).filter(({ key }) => !dismissed.has(key));
}
