// Lists the sessions with content on the memory server that this install did not send, or should not have sent.

import { linkBlockerOf } from "../../lib/delivery/model/link";
import type { Database } from "../../lib/store/core/database";
import { exposedSessions, getSessions, sessionsSentWrongly } from "../../lib/store/core/sessions";
import { mismatchedLinks } from "../../lib/store/delivery/links";
import type { Session } from "../../lib/transcript/session";
import { useLive } from "../../lib/view/live";
import { isBeingRemoved } from "../../lib/withdrawal/model/withdrawal";

interface UnwantedOnServer {
  /** Private sessions that another program has uploaded. */
  exposed: Session[];
  /** Other sessions, whose delivery is blocked by messages that another program wrote. */
  paused: Session[];
  sentWrongly: Session[];
}

async function readOnServer(db: Database, destination: string): Promise<UnwantedOnServer> {
  const links = await mismatchedLinks(db, destination, Number.POSITIVE_INFINITY);
  const ids = links.flatMap((link) => (linkBlockerOf(link) === "strangers" ? link.sessionId : []));
  const [exposed, paused, sentWrongly] = await Promise.all([
    exposedSessions(db),
    getSessions(db, ids),
    sessionsSentWrongly(db),
  ]);
  const staying = (sessions: Session[]): Session[] => sessions.filter((session) => !isBeingRemoved(session));
  return {
    exposed: staying(exposed).filter(({ foreignRows }) => foreignRows),
    paused: staying(paused).filter(({ foreignRows }) => !foreignRows),
    sentWrongly: staying(sentWrongly),
  };
}

export const useOnServer = (destination: string | undefined): UnwantedOnServer | undefined =>
  useLive(async (db) => (destination ? readOnServer(db, destination) : undefined), [destination]);
