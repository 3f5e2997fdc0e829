// The background job that keeps the store small: it moves settled messages into blocks.

import { NEVER } from "../jobs/loop";
import { createPacer } from "../jobs/pacer";
import { compactSession, nextToCompact } from "../store/blocks/compact";
import { clockOf } from "../store/blocks/write";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { isCatchingUp } from "../store/usage/ledgers";

export function createCompactor(
  db: Database,
  now: () => number,
  keepAwake: <T>(work: () => Promise<T>) => Promise<T>,
): () => Promise<number> {
  const { pause } = createPacer();
  return async () => {
    // The index comes first, because the user is waiting for it.
    if (await isCatchingUp(db)) return NEVER;
    const [next, config] = await Promise.all([nextToCompact(db), readConfig(db)]);
    const [clock, at = NEVER] = [clockOf(config, now()), next?.compactAt];
    // A time that is further ahead than any delay was stored before the clock was set back.
    const isDue = at <= clock.now || at > clock.now + clock.restMs;
    if (!next || !isDue) return at;
    await keepAwake(() => compactSession(db, next.sessionId, clock, pause));
    return 0;
  };
}
