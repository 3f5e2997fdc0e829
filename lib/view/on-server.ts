// Lists the sessions with content on the memory server that this install did not send, or should not have sent.

import { linkBlockerOf } from "../delivery/model/link";
import type { Database } from "../store/core/database";
import { exposedSessions, getSessions, sessionsSentWrongly } from "../store/core/sessions";
import { mismatchedLinks } from "../store/delivery/links";
import type { Session } from "../transcript/session";
import { isBeingRemoved } from "../withdrawal/model/withdrawal";
import { useLive } from "./live";

interface UnwantedOnServer {
  /** Private sessions that another writer has sent. `paused` are other sessions that such rows block. */
  exposed: Session[];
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
