// The memory server's own importer also reads some agents' files, and stores each conversation under its own name.
// Sending the same conversation would extract it twice, so the user is asked first.

import type { Destination } from "../destinations/destination";
import { MEMORY_SERVER } from "../destinations/registry";
import { sourceOf } from "../sources/registry";
import { saveLink } from "../store/delivery/links";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import type { Link } from "./model/link";

/** Checks only until the first archive. After that the conversation is on the server under our name anyway. */
export async function checkForImportedDuplicate(
  ctx: DeliveryContext,
  server: Destination,
  session: Session,
  link: Link,
): Promise<Link> {
  const { importerName } = sourceOf(session.format);
  if (!importerName || link.twin || link.archives > 0 || link.earlier.length > 0) return link;
  const duplicate = await server.find(MEMORY_SERVER.importedName(importerName, session.id));
  if (!duplicate) return link;
  ctx.log({
    code: "session.twin",
    sessionId: session.id,
    message: `Not sent yet: the server's own importer has it as ${duplicate.id}`,
  });
  return saveLink(ctx.db, { ...link, twin: duplicate.id }, ctx.now());
}
