import type { Config } from "../settings/settings";
import type { Database } from "../store/core/database";
import { getMeta, readConfig } from "../store/core/meta";
import { totalsIn } from "../store/usage/totals";
import { createProjectFolderLookup } from "../usage/places";

/**
 * The folders of all projects that have an indexed session. The index's state is read only so that a live query runs
 * again after each step of the indexer.
 */
export async function readProjects(db: Database): Promise<{ config: Config; folders: string[] }> {
  const [config, totals] = await Promise.all([
    readConfig(db),
    totalsIn(db, "sessions", { first: "", last: "" }),
    getMeta(db, "index"),
  ]);
  return { config, folders: [...new Set(totals.map(createProjectFolderLookup(config)))] };
}
