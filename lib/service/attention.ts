// Tells the user what needs them while no page is open, on the badge and the desktop, and takes their dismissals.

import type { DeliveryContext } from "../delivery/context";
import { plural } from "../format/plural";
import { type Badge, badgeOf, type DesktopNote, STORAGE_BADGE } from "../log/badge";
import type { Need } from "../log/need";
import { allNeeds, needsOf } from "../log/needs";
import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { dismissFailedCommits } from "../store/commits";
import { editSessions, transact } from "../store/edit";
import { changeMeta, getMeta, setMeta } from "../store/meta";
import { readOverview } from "../store/overview";
import { same } from "../transcript/digest";
import type { Host } from "./host";

const MOST_KEYS = 1000;
/** More than these at once, as when the browser has been closed, make one note. */
const MOST_NOTES = 3;
const SUMMARY = "several";

const LONGEST_SHOWN = 250;

const keysOf = (needs: Need[]): string[] => needs.map(({ key }) => key);

function notesOn(needs: Need[], show: (text: string) => string): DesktopNote[] {
  const notes = needs.map(({ key, subject, what, cure }) => ({
    key,
    title: show(subject),
    message: show(what),
    url: cure.kind === "agent" ? cure.url : undefined,
  }));
  if (notes.length <= MOST_NOTES) return notes;
  const message = [...new Set(notes.map(({ title }) => title))].join(", ").slice(0, LONGEST_SHOWN).toWellFormed();
  return [{ key: SUMMARY, title: `${plural(notes.length, "thing")} need you`, message }];
}

/** What has been told is stored, so that neither the next background nor an engine that returns has it told again. */
async function notify({ db }: Context, host: Host, needs: Need[], show: (text: string) => string): Promise<void> {
  const told = (await getMeta(db, "notified")) ?? [];
  const news = needs.filter(({ key }) => !told.includes(key));
  if (news.length > 0) await setMeta(db, "notified", [...told, ...keysOf(news)].slice(-MOST_KEYS));
  await host.showNotes(notesOn(news, show), needs.length > 0 ? [...keysOf(needs), SUMMARY] : []);
}

export function createAnnouncer(ctx: DeliveryContext, host: Host, storageFails: () => boolean): () => Promise<number> {
  // Only changes are passed on, since every extension call postpones the background's sleep.
  let shown: Badge | undefined;
  let noted: string[] = [];

  async function showBadge(badge: Badge): Promise<void> {
    if (!same(badge, shown)) await host.showBadge(badge);
    shown = badge;
  }

  return async () => {
    if (storageFails()) return showBadge(STORAGE_BADGE).then(() => NEVER);
    const [overview, masker] = await Promise.all([readOverview(ctx.db), ctx.masker()]);
    const show = (text: string): string =>
      masker.text(text).replace(/\s+/g, " ").slice(0, LONGEST_SHOWN).toWellFormed();
    const badge = badgeOf(overview);
    await showBadge({ ...badge, title: show(badge.title) });
    const needs = overview.config.settings.notify ? needsOf(overview) : [];
    if (!same(keysOf(needs), noted)) await notify(ctx, host, needs, show);
    noted = keysOf(needs);
    return NEVER;
  };
}

/** What has only happened, and does not go on, also loses its mark, or the marks would pile up for good. */
export async function dismiss({ db, now }: Context, keys: string[]): Promise<void> {
  const overview = await readOverview(db);
  const destination = overview.config.connection?.destination ?? "";
  await transact(db, async () => {
    await changeMeta(db, "dismissed", (before = []) => [...new Set([...before, ...keys])].slice(-MOST_KEYS));
    for (const { kind, key, sessionId, since } of allNeeds(overview)) {
      if (!sessionId || !keys.includes(key)) continue;
      if (kind === "extraction-failed") await dismissFailedCommits(db, destination, sessionId);
      if (kind === "run-failed" || kind === "unrecordable")
        await editSessions(db, [sessionId], now(), (session) => {
          if (session.alarm?.since === since) session.alarm = undefined;
        });
    }
  });
}
