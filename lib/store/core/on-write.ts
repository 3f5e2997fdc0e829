import Dexie, { type ObservabilitySet, RangeSet, rangesOverlap } from "dexie";
import type { Database } from "./database";
import type { MetaKey } from "./meta";

/** A table, or one key of the `meta` table. */
export type Watched = Exclude<keyof Database, keyof Dexie> | `meta.${MetaKey}`;

/** Calls `listener` after each transaction, in any page or worker, that wrote to something that is `watched`. */
export function onWrite(db: Database, watched: readonly Watched[], listener: () => void, signal: AbortSignal): void {
  const targets = watched.map((name) => {
    const [table, key] = name.split(".");
    return { part: `idb://${db.name}/${table}/`, keys: key && new RangeSet(key) };
  });
  function onMutation(written: ObservabilitySet): void {
    const isWritten = targets.some(({ part, keys }) => written[part] && (!keys || rangesOverlap(keys, written[part])));
    if (isWritten) listener();
  }
  Dexie.on("storagemutated", onMutation);
  signal.addEventListener("abort", () => Dexie.on.storagemutated.unsubscribe(onMutation));
}
