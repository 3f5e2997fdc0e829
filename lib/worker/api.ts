// Work that would hold up a page.

import { createSearcher, type Searcher } from "../search/searcher";
import type { Database } from "../store/database";
import { allSessions } from "../store/sessions";
import { pagesOf } from "../store/window";
import { createUsageCounter, type UsageRow } from "../transcript/usage";

export interface WorkerApi extends Searcher {
  usage(): Promise<UsageRow[]>;
}

async function usage(db: Database): Promise<UsageRow[]> {
  const counter = createUsageCounter();
  for (const session of await allSessions(db)) {
    for await (const page of pagesOf(db, session.id, 2000)) for (const message of page) counter.add(message, session);
  }
  return counter.rows();
}

export const createWorkerApi = (db: Database): WorkerApi => ({
  ...createSearcher(db, Date.now),
  usage: () => usage(db),
});
