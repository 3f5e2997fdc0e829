// A memory server's own importer reads some agents' files too, and keeps what it finds under a name of its own.
// Sending that conversation as well would teach it twice, so the user is asked first.

import type { Link } from "../alignment/link";
import type { Destination } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { sourceOf } from "../sources/registry";
import { saveLink } from "../store/links";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";

/** Looks until the first archive. After that, the conversation is in memory under our name whatever the user says. */
export async function lookForTwin(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  link: Link,
): Promise<Link> {
  const { importerName } = sourceOf(session.format);
  if (!importerName || link.twin || link.archives > 0 || link.earlier.length > 0) return link;
  const twin = await server.find(MEMORY_SERVER.importedName(importerName, session.id));
  if (!twin) return link;
  ctx.log({
    code: "session.twin",
    sessionId: session.id,
    message: `Not sent yet: the server's own importer has it as ${twin.id}`,
  });
  return saveLink(ctx.db, { ...link, twin: twin.id }, ctx.now());
}
