// Shows alerts while no page is open, on the toolbar badge and as desktop notifications, and handles dismissing them.

import type { DeliveryContext } from "../delivery/context";
import { plural } from "../format/plural";
import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import type { Alert } from "../status/alerts/alert";
import { activeAlerts, allAlerts } from "../status/alerts/list";
import { type Badge, badgeOf, type DesktopNotification, STORAGE_BADGE } from "../status/badge";
import { changeMeta, getMeta, setMeta } from "../store/core/meta";
import { dismissFailedCommits } from "../store/delivery/commits";
import { editSessions, editTransaction } from "../store/edit/edit";
import { readOverview } from "../store/status/overview";
import { isSameJson } from "../transcript/hash";
import type { Host } from "./host";

const MAX_KEYS = 1000;
/** More new alerts than this, as after the browser was closed, are combined into one notification. */
const MAX_NOTIFICATIONS = 3;
const SUMMARY = "several";

const MAX_TEXT_LENGTH = 250;

const keysOf = (alerts: Alert[]): string[] => alerts.map(({ key }) => key);

function notificationsFor(alerts: Alert[], show: (text: string) => string): DesktopNotification[] {
  const notifications = alerts.map(({ key, subject, what, remedy }) => ({
    key,
    title: show(subject),
    message: show(what),
    url: remedy.kind === "agent" ? remedy.url : undefined,
  }));
  if (notifications.length <= MAX_NOTIFICATIONS) return notifications;
  const message = [...new Set(notifications.map(({ title }) => title))]
    .join(", ")
    .slice(0, MAX_TEXT_LENGTH)
    .toWellFormed();
  return [{ key: SUMMARY, title: `${plural(notifications.length, "thing")} need you`, message }];
}

/** Notified keys are stored, so that an alert is not shown again after the background or an engine restarts. */
async function notify({ db }: JobContext, host: Host, alerts: Alert[], show: (text: string) => string): Promise<void> {
  const notified = (await getMeta(db, "notified")) ?? [];
  const newAlerts = alerts.filter(({ key }) => !notified.includes(key));
  if (newAlerts.length > 0) await setMeta(db, "notified", [...notified, ...keysOf(newAlerts)].slice(-MAX_KEYS));
  await host.showNotifications(
    notificationsFor(newAlerts, show),
    alerts.length > 0 ? [...keysOf(alerts), SUMMARY] : [],
  );
}

export function createBadgeUpdater(
  ctx: DeliveryContext,
  host: Host,
  storageFails: () => boolean,
): () => Promise<number> {
  // The browser is called only on a change, because every extension API call delays the background's suspension.
  let shown: Badge | undefined;
  let notifiedKeys: string[] = [];

  async function showBadge(badge: Badge): Promise<void> {
    if (!isSameJson(badge, shown)) await host.showBadge(badge);
    shown = badge;
  }

  return async () => {
    if (storageFails()) return showBadge(STORAGE_BADGE).then(() => NEVER);
    const [overview, masker] = await Promise.all([readOverview(ctx.db), ctx.masker()]);
    const show = (text: string): string =>
      masker.text(text).replace(/\s+/g, " ").slice(0, MAX_TEXT_LENGTH).toWellFormed();
    const badge = badgeOf(overview);
    await showBadge({ ...badge, title: show(badge.title) });
    const alerts = overview.config.settings.notify ? activeAlerts(overview) : [];
    if (!isSameJson(keysOf(alerts), notifiedKeys)) await notify(ctx, host, alerts, show);
    notifiedKeys = keysOf(alerts);
    return NEVER;
  };
}

/**
 * Dismisses alerts. For an alert about a past event, the stored flag is cleared too, or flags would accumulate forever.
 */
export async function dismiss({ db, now }: JobContext, keys: string[]): Promise<void> {
  const overview = await readOverview(db);
  const destination = overview.config.connection?.destination ?? "";
  await editTransaction(db, async () => {
    await changeMeta(db, "dismissed", (before = []) => [...new Set([...before, ...keys])].slice(-MAX_KEYS));
    for (const { kind, key, sessionId, since } of allAlerts(overview)) {
      if (!sessionId || !keys.includes(key)) continue;
      if (kind === "extraction-failed") await dismissFailedCommits(db, destination, sessionId);
      if (kind === "run-failed" || kind === "unrecordable")
        await editSessions(db, [sessionId], now(), (session) => {
          if (session.alarm?.since === since) session.alarm = undefined;
        });
    }
  });
}
