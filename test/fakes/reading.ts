// Search, usage and the transcript as the pages read them, without a page.

import { readWindow } from "../../components/transcript/use-message-window.ts";
import { readUsage } from "../../components/usage/use-usage.ts";
import { findIn } from "../../lib/search/find.ts";
import { indexSome } from "../../lib/search/index/indexer.ts";
import { searchAll } from "../../lib/search/searcher.ts";
import { blocksForModel } from "../../lib/sources/registry.ts";
import { messagesOf } from "../../lib/store/core/message-ranges.ts";
import { modelContextOf } from "../../lib/transcript/model-context.ts";
import { toMessageOutline } from "../../lib/transcript/outline.ts";
import { ALL_DAYS } from "../../lib/usage/days.ts";
import { sumUsage } from "../../lib/usage/ledger.ts";
import { until } from "../rig/process.ts";

/** Brings the search index up to date. A running background does that itself, and a second indexer would count twice. */
export async function indexAll({ db, isRunning }) {
  if (isRunning?.()) await until("the index", async () => (await db.stale.count()) === 0);
  else while ((await indexSome(db)) !== undefined);
}

/** Runs a search. `shown` lists the hits of all groups in order, and `hits` those that have all the words. */
export async function search({ db, now }, text, limit = 100_000) {
  let last;
  for await (const progress of searchAll(db, text, limit, now)) last = progress ?? last;
  const shown = last.groups.flatMap(({ hits }) => hits);
  return { ...last, shown, hits: shown.filter(({ hasAllWords }) => hasAllWords) };
}

export const find = ({ db, now }, id, text) => findIn(db, id, text, now(), new AbortController().signal);

export async function usageRowsOf(k, range = ALL_DAYS, query = "") {
  await indexAll(k);
  return readUsage(k.db, range, query);
}

export const usageOf = async (...args) => sumUsage(await usageRowsOf(...args));

/** The messages that “Model's view” shows, each with its blocks. */
export async function modelView({ db }, id, place = "first", reach = 1000) {
  const context = modelContextOf((await messagesOf(db, id)).map(toMessageOutline), await db.sessions.get(id));
  const { messages } = await readWindow(db, id, { place, reach, depth: "calls", context }, new Map());
  return messages.map((full) => ({ message: full.message, blocks: blocksForModel(full) }));
}
